file(GLOB preludes CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} prelude/*.cl)
add_library(preludes STATIC)
embed_texts(preludes shadow/source/instrument/preludes.h prelude ${preludes})
