pkg_check_modules(LDNS REQUIRED IMPORTED_TARGET ldns)

cornercase_add_driver(dns
  SOURCES dig.c dns.c exchange.c faults.c message.c mutate.c name.c query.c query_records.c record_text.c
          rename.c response.c rules.c study.c zone.c
  EMBED case.schema.json observation.schema.json controls.json ping.json
  LIBRARIES driver-kit PkgConfig::LDNS)
