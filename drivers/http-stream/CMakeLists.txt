# The oracle needs no engine, so tests and the fuzzer link it alone.
add_library(http-stream-oracle STATIC chunks.c head.c message.c oracle.c syntax.c traits.c)
target_link_libraries(http-stream-oracle PUBLIC driver-kit)
set_target_properties(http-stream-oracle PROPERTIES POSITION_INDEPENDENT_CODE ON)

# Echoes, silence and a proxy's upstream, which the http2 driver shares.
add_library(http-stream-parts STATIC answers.c observation.c passed_on.c plan.c relay.c
            reproduce.c silence.c upstream.c ../http/response.c)
target_link_libraries(http-stream-parts PUBLIC http-stream-oracle)
set_target_properties(http-stream-parts PROPERTIES POSITION_INDEPENDENT_CODE ON)

cornercase_add_driver(http-stream SOURCES mutate.c stream.c
                      EMBED case.schema.json observation.schema.json controls.json
                      LIBRARIES http-stream-parts)
