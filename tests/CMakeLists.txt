find_package(OpenCL REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_executable(runcase tools/runcase.cpp)
target_link_libraries(runcase PRIVATE OpenCL::OpenCL own_runtime)
add_library(faulty_driver MODULE tools/faulty_driver.cpp)
target_link_libraries(faulty_driver PRIVATE own_runtime ${CMAKE_DL_LIBS})
