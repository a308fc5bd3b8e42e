file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX /layer/heap/)
add_library(layer MODULE ${sources})
set_target_properties(layer PROPERTIES OUTPUT_NAME clshadow LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_libraries(layer PRIVATE capture config opencl own_runtime)
embed_texts(layer layer/snapshot/page_hasher.h device_source ../kernels/device/page_hashes.cl)
set_source_files_properties(intercept/entry.cpp PROPERTIES COMPILE_DEFINITIONS CLSHADOW_VERSION="${PROJECT_VERSION}")
# Khronos's loader unloads layers at exit, while our thread and exit handlers still need the code.
target_link_options(layer PRIVATE LINKER:-z,nodelete LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# A launch that is only counted passes through several files, with caches that the driver has emptied.
include(CheckIPOSupported)
check_ipo_supported(RESULT can_inline_across_files LANGUAGES CXX)
if(can_inline_across_files AND NOT CMAKE_UNITY_BUILD)
  set_target_properties(layer PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON)
endif()
target_compile_options(layer PRIVATE -fno-plt)

# It runs before any sanitizer is ready. Without -fno-builtin, calloc could become a call to itself.
add_library(heap_helper MODULE heap/allocator.cpp)
set_target_properties(heap_helper PROPERTIES OUTPUT_NAME clshadow-heap)
target_compile_options(heap_helper PRIVATE -fno-builtin -fno-exceptions -fno-sanitize=all)
target_link_options(heap_helper PRIVATE -fno-sanitize=all LINKER:--as-needed LINKER:-z,now)
target_link_libraries(heap_helper PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(layer heap_helper)
