# Builds the pendulum in the current folder: make -f path/to/this/Makefile
SCALYC ?= scalyc
CFLAGS ?= -O2
EXAMPLES := $(dir $(lastword $(MAKEFILE_LIST)))..

out/pendulum: $(EXAMPLES)/pendulum_main.c out/pendulum.o out/pendulum.h
	$(CC) $(CFLAGS) -I out $< out/pendulum.o -lm -o $@

# One run of a pattern rule makes all of its targets.
out/%.o out/%.h: $(EXAMPLES)/%.apsi
	$(SCALYC) $< -o out/$*.o -MD -MP -MT out/$*.o -MT out/$*.h

-include out/pendulum.d
