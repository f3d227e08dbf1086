pkg_check_modules(QUIC IMPORTED_TARGET libnghttp3>=0.8 libcrypto>=3.0)
if(NOT QUIC_FOUND)
  message(STATUS "Skipping the QUIC driver: it needs nghttp3 0.8 and OpenSSL 3.0, or newer")
  return()
endif()

cornercase_add_driver(quic
  SOURCES assembly.c connection.c encoding.c fields.c frames.c hello.c http3.c identity.c keys.c
          malformed.c mutate.c observation.c outbox.c packet.c parameters.c plan.c quic.c
          receiving.c response.c script.c sending.c share.c space.c streams.c ticket.c tls.c
          tls_client.c tls_server.c
  EMBED case.schema.json observation.schema.json controls.json
  LIBRARIES driver-kit PkgConfig::QUIC)
