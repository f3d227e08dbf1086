cornercase_add_driver(http SOURCES answer.c faults.c http.c mutate.c observation.c ranges.c request.c response.c
                      EMBED case.schema.json observation.schema.json controls.json
                      LIBRARIES driver-kit)
