cmake_minimum_required(VERSION 3.22)
project(cornercase VERSION 0.2.0 LANGUAGES C)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()

option(BUILD_TESTING "Build the tests" ON)
option(CORNERCASE_WERROR "Treat warnings as errors" OFF)
set(CORNERCASE_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
                    $<$<BOOL:${CORNERCASE_WERROR}>:-Werror>)

# The agent runs in any image, so it is static, which rules out the sanitizers.
add_subdirectory(containers/agent)

if(CORNERCASE_SANITIZE)
  add_compile_options(-fsanitize=${CORNERCASE_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${CORNERCASE_SANITIZE})
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
set(CORNERCASE_DRIVER_FOLDER drivers)
include(cmake/driver.cmake)

add_subdirectory(core)
add_subdirectory(llm)

# All that a user runs, without the tests.
add_custom_target(program)
add_dependencies(program cornercase cornercase-agent)

file(GLOB driver_lists CONFIGURE_DEPENDS drivers/*/CMakeLists.txt)
foreach(list IN LISTS driver_lists)
  get_filename_component(folder ${list} DIRECTORY)
  add_subdirectory(${folder})
  get_filename_component(name ${folder} NAME)
  if(TARGET ${name}-driver)
    add_dependencies(program ${name}-driver)
    list(APPEND bundled_drivers ${name}-driver)
  endif()
endforeach()

include(cmake/install.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
