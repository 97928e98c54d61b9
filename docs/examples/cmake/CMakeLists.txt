cmake_minimum_required(VERSION 3.20)
project(pendulum LANGUAGES C)

find_package(scalyc CONFIG REQUIRED)
scalyc_add_model(pendulum_model ../pendulum.apsi DEFINES N=3)

add_executable(pendulum ../pendulum_main.c)
target_link_libraries(pendulum PRIVATE pendulum_model)
