CFLAGS ?= -O1 -Wall
LDLIBS ?= -lOpenCL -lm

reproduce: reproduce.c launch.h
	$(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ reproduce.c $(LDLIBS)

clean:
	rm -f reproduce

.PHONY: clean
