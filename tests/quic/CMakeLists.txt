set(driver ${PROJECT_SOURCE_DIR}/drivers/quic)
if(TARGET quic-driver)
  cornercase_add_test(${CMAKE_CURRENT_SOURCE_DIR}/test_keys.c ${driver}/keys.c)
  cornercase_add_test(${CMAKE_CURRENT_SOURCE_DIR}/test_share.c
                      ${driver}/keys.c ${driver}/share.c ${driver}/encoding.c)
  cornercase_add_test(${CMAKE_CURRENT_SOURCE_DIR}/test_packets.c ${driver}/packet.c ${driver}/keys.c
                      ${driver}/encoding.c ${driver}/frames.c ${driver}/space.c ${driver}/assembly.c)
  target_link_libraries(test-quic-packets PRIVATE driver-kit)
  target_link_libraries(test-quic-keys PRIVATE driver-kit)
  target_link_libraries(test-quic-share PRIVATE driver-kit)
endif()
