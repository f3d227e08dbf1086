pkg_check_modules(SMTP REQUIRED IMPORTED_TARGET libcrypto>=3.0)

cornercase_add_driver(smtp
  SOURCES certificate.c dialogue.c faults.c header.c mail.c mailbox.c mutate.c plan.c reply.c
          request.c smtp.c
  EMBED case.schema.json observation.schema.json
  LIBRARIES driver-kit PkgConfig::SMTP)
