cmake_minimum_required(VERSION 3.10)
project(reproduce C)

find_package(OpenCL REQUIRED)
add_executable(reproduce reproduce.c)
set_target_properties(reproduce PROPERTIES C_STANDARD 11)
target_link_libraries(reproduce PRIVATE OpenCL::OpenCL $<$<NOT:$<PLATFORM_ID:Windows>>:m>)

# The program reads its data from the folder that it is in.
file(GLOB data *.cl *.spv *.bin slice.h expected.txt)
add_custom_command(TARGET reproduce POST_BUILD
                   COMMAND ${CMAKE_COMMAND} -E copy_if_different ${data} $<TARGET_FILE_DIR:reproduce>
                   VERBATIM)
