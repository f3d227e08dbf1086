add_library(driver-kit STATIC bytes.c json_text.c mutating.c uri.c values.c wire.c)
target_include_directories(driver-kit PUBLIC ..)
target_link_libraries(driver-kit PUBLIC cornercase::driver)
set_target_properties(driver-kit PROPERTIES POSITION_INDEPENDENT_CODE ON)
