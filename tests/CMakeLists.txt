# Only `runcase` is built with the product; `test_programs` builds the rest.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
# The system's loader, which honours layers; CUDA's does not.
find_library(OPENCL_LOADER OpenCL HINTS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE} REQUIRED)
add_custom_target(applications)
add_custom_target(test_programs)
add_dependencies(test_programs applications)

# An application is one file, or a folder of them.
function(add_application path)
  get_filename_component(name ${path} NAME_WE)
  file(GLOB sources CONFIGURE_DEPENDS ${path} ${path}/*.cpp)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  add_executable(${name} EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(${name} PRIVATE ${OPENCL_LOADER} Threads::Threads own_runtime)
  add_dependencies(applications ${name})
endfunction()

add_application(tools/runcase.cpp)
add_application(apps/awkward.cpp)
add_application(apps/random_calls.cpp)
add_application(apps/host_calls)
add_application(apps/large_memory.cpp)
add_application(apps/reads_dlerror.cpp)
add_application(apps/pointers.cpp)
add_application(apps/pointer_traps.cpp)
add_application(apps/command_buffer.cpp)
add_application(bench/workload.cpp)
add_application(bench/heat_loop.cpp)
# Its stacks must keep every caller, with lines.
target_compile_options(host_calls PRIVATE -O1 -g)
set_target_properties(host_calls PROPERTIES UNITY_BUILD ON)
target_link_options(pointer_traps PRIVATE -no-pie)
set_target_properties(runcase PROPERTIES EXCLUDE_FROM_ALL OFF)

function(add_module source)
  get_filename_component(name ${source} NAME_WE)
  add_library(${name} MODULE EXCLUDE_FROM_ALL ${source} ${ARGN})
  target_link_libraries(${name} PRIVATE own_runtime ${CMAKE_DL_LIBS})
  add_dependencies(applications ${name})
endfunction()

add_module(tools/faulty_driver.cpp)
add_module(tools/prying_driver.cpp)
add_module(tools/icd2_driver.cpp)
target_compile_options(icd2_driver PRIVATE -Wno-deprecated-declarations)
add_module(tools/meddling_layer.cpp tools/test_layer.cpp)
add_module(tools/gpu_disguise_layer.cpp tools/test_layer.cpp)
add_module(apps/early_library.cpp)
target_link_libraries(early_library PRIVATE ${OPENCL_LOADER})
add_module(bench/idle_layer.cpp tools/test_layer.cpp)

add_library(engine_layer MODULE EXCLUDE_FROM_ALL
  tools/engine_layer.cpp tools/test_layer.cpp ../layer/sources/headers.cpp)
target_link_libraries(engine_layer PRIVATE replay opencl own_runtime ${CMAKE_DL_LIBS})
# The tests that use the engine directly look for it beside themselves.
file(CREATE_LINK ../clshadow-engine ${PROJECT_BINARY_DIR}/tests/clshadow-engine SYMBOLIC)

add_executable(compare_rate EXCLUDE_FROM_ALL bench/compare_rate.cpp)
target_link_libraries(compare_rate PRIVATE compare)

add_executable(boost_sort EXCLUDE_FROM_ALL apps/boost_sort.cpp)
target_link_libraries(boost_sort PRIVATE ${OPENCL_LOADER})
target_compile_options(boost_sort PRIVATE -O0 -Wno-deprecated-declarations)

file(GLOB sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit_tests EXCLUDE_FROM_ALL ${sources} ../layer/sources/headers.cpp
               ../layer/sources/source_store.cpp ../layer/host/order.cpp
               ../layer/record/call_stacks.cpp ../layer/snapshot/known_hashes.cpp)
target_link_libraries(unit_tests PRIVATE check reproduce gtest_main gtest)
target_compile_definitions(unit_tests PRIVATE TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
set_target_properties(unit_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

add_dependencies(test_programs engine_layer compare_rate boost_sort unit_tests)
