pkg_check_modules(NGHTTP2 IMPORTED_TARGET libnghttp2>=1.40)
if(NOT NGHTTP2_FOUND)
  message(STATUS "Skipping the HTTP/2 driver: it needs nghttp2 1.40 or newer")
  return()
endif()

cornercase_add_driver(http2
  SOURCES connection.c frame.c hpack.c http2.c judge.c mutate.c observation.c plan.c proxy.c
          received.c rules.c section.c sent.c session.c steps.c
  EMBED case.schema.json observation.schema.json controls.json
  LIBRARIES http-stream-parts PkgConfig::NGHTTP2)
