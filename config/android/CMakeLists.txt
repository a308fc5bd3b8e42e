# The home of the Android preset: cmake -S config/android --preset android
cmake_minimum_required(VERSION 3.22)
project(clshadow_android LANGUAGES C CXX)
add_subdirectory(../.. clshadow)
