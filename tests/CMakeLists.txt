add_executable(scalift-tester tester/main.c tester/judge.c tester/random.c)
target_link_libraries(scalift-tester PRIVATE scalift_client)
