# The program finds its files beside itself, so the installed tree works under any prefix and can
# be moved: lib/cornercase is laid out like the build folder, and bin/cornercase links into it.
set(home lib/cornercase)
set(data share/cornercase)
set(staged ${PROJECT_BINARY_DIR}/to-install)
file(MAKE_DIRECTORY ${staged})
file(CREATE_LINK ../${home}/cornercase ${staged}/cornercase SYMBOLIC)
file(CREATE_LINK ../../${data} ${staged}/share SYMBOLIC)

install(TARGETS cornercase cornercase-agent DESTINATION ${home})
install(TARGETS ${bundled_drivers} DESTINATION ${home}/drivers)
install(FILES ${staged}/cornercase DESTINATION bin)
install(FILES ${staged}/share DESTINATION ${home})

install(DIRECTORY containers templates DESTINATION ${data} USE_SOURCE_PERMISSIONS
        REGEX "/containers/agent$|/__pycache__$" EXCLUDE)
install(DIRECTORY llm/prompts DESTINATION ${data}/llm)

# The manual lies among the files that it links to, as in the checkout; the drivers' source is its
# examples. share/doc has links to all of that.
install(DIRECTORY drivers DESTINATION ${data} FILES_MATCHING REGEX "\\.(jsonl?|md|c|h)$")
install(DIRECTORY core/include DESTINATION ${data}/core)
install(DIRECTORY docs DESTINATION ${data})
install(FILES README.md DESTINATION ${data})
foreach(name README.md containers core docs drivers llm templates)
  file(CREATE_LINK ../../cornercase/${name} ${staged}/${name} SYMBOLIC)
  install(FILES ${staged}/${name} DESTINATION share/doc/cornercase)
endforeach()
install(FILES LICENSE DESTINATION share/doc/cornercase RENAME copyright)

# For drivers that are built outside this tree.
include(CMakePackageConfigHelpers)
write_basic_package_version_file(${staged}/cornercase-config-version.cmake
                                 COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
configure_file(cmake/cornercase.pc.in ${staged}/cornercase.pc @ONLY)
install(DIRECTORY core/include/cornercase DESTINATION include)
install(FILES cmake/cornercase-config.cmake cmake/driver.cmake
              ${staged}/cornercase-config-version.cmake DESTINATION share/cmake/cornercase)
install(FILES ${staged}/cornercase.pc DESTINATION share/pkgconfig)

install(FILES cmake/completion.bash DESTINATION share/bash-completion/completions RENAME cornercase)

# Made when installing, so that only those who install need scdoc.
install(CODE "
  execute_process(COMMAND \"${PROJECT_SOURCE_DIR}/cmake/manual-page\" \"$<TARGET_FILE:cornercase>\"
                          \"${PROJECT_SOURCE_DIR}/cmake/cornercase.1.scd\"
                  OUTPUT_FILE \"${staged}/cornercase.1\" RESULT_VARIABLE failure)
  if(failure)
    message(FATAL_ERROR \"The manual page needs scdoc and the built program: \${failure}\")
  endif()")
install(FILES ${staged}/cornercase.1 DESTINATION share/man/man1)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The CornerCase authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "finds where protocol implementations break at the edges of their RFCs")
set(CPACK_PACKAGE_DESCRIPTION "Runs boundary cases on many servers of one protocol, and compares their answers.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "runc, podman | docker.io, ca-certificates, debian-archive-keyring, fuse-overlayfs, mmdebstrap, uidmap")
include(CPack)
