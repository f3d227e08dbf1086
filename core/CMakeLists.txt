pkg_check_modules(CORE REQUIRED IMPORTED_TARGET jansson>=2.13 libevent_core libssl libcrypto)
pkg_check_modules(CURL REQUIRED IMPORTED_TARGET GLOBAL libcurl>=7.81)

add_library(cornercase-interface INTERFACE)
add_library(cornercase::driver ALIAS cornercase-interface)
target_include_directories(cornercase-interface INTERFACE include)

file(GLOB rooms CONFIGURE_DEPENDS base/*.c case/*.c spec/*.c target/*.c engine/*.c run/*.c
     grammar/*.c triage/*.c explore/*.c report/*.c)
add_library(cornercase-core STATIC ${rooms} ${PROJECT_SOURCE_DIR}/containers/agent/message.c)
cornercase_embed(cornercase-core ../containers/editions.json
                 target/target.schema.json engine/variant.schema.json grammar/place.schema.json
                 run/record.schema.json report/baseline.schema.json report/finding.schema.json
                 report/page/page.html report/page/page.css report/page/parts.js
                 report/page/address.js report/page/filters.js report/page/answers.js
                 report/page/exchange.js report/page/finding.js report/page/list.js
                 report/page/matrix.js report/page/coverage.js report/page/pair.js
                 report/page/chains.js report/page/search.js
                 report/page/tables.js report/page/page.js)
target_include_directories(cornercase-core PUBLIC . ${PROJECT_SOURCE_DIR}/containers)
target_link_libraries(cornercase-core PUBLIC cornercase::driver PkgConfig::CORE Threads::Threads
                      ${CMAKE_DL_LIBS} PRIVATE PkgConfig::CURL)
target_compile_definitions(cornercase-core PUBLIC CORNERCASE_VERSION="${PROJECT_VERSION}")

# The program looks for its suites and targets in "share" beside itself.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share)
foreach(folder containers drivers templates)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${PROJECT_BINARY_DIR}/share/${folder} SYMBOLIC)
endforeach()

file(GLOB commands CONFIGURE_DEPENDS cli/*.c)
add_executable(cornercase ${commands})
# Cases and results are made on one thread and freed on another, which glibc's malloc does slowly.
# A sanitizer brings its own.
if(NOT CORNERCASE_SANITIZE)
  find_library(MIMALLOC mimalloc REQUIRED)
  target_link_libraries(cornercase PRIVATE ${MIMALLOC})
endif()
target_link_libraries(cornercase PRIVATE cornercase-core)
set_target_properties(cornercase PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
