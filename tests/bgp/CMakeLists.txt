set(driver ${PROJECT_SOURCE_DIR}/drivers/bgp)
cornercase_add_test(${CMAKE_CURRENT_SOURCE_DIR}/test_wire.c ${driver}/adj_rib.c ${driver}/as_path.c
                    ${driver}/message.c ${driver}/prefix.c ${driver}/frame.c ${driver}/flaw.c)
target_link_libraries(test-bgp-wire PRIVATE driver-kit)
