add_library(config STATIC file_limits.cpp load_settings.cpp settings_file.cpp settings_table.cpp values.cpp)
target_link_libraries(config PUBLIC model system)
