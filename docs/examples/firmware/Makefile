SCALYC ?= scalyc
MODEL = controller.apsi --cpu cortex-m4 --float f32 --no-double
BUDGETS = --max-flash 2K --max-ram 0 --max-stack 256 --max-workspace 0
MAX_GROWTH = 0

CC = arm-none-eabi-gcc
CFLAGS = -mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16 -Os -ffreestanding -Wall -Wextra -Wdouble-promotion
LDFLAGS = -nostdlib -T board.ld -Wl,--gc-sections,-z,noexecstack

out/firmware.elf: main.c board.c out/controller.o out/controller.h board.h board.ld
	$(CC) $(CFLAGS) $(LDFLAGS) -I out main.c board.c out/controller.o -lgcc -o $@

out/controller.o out/controller.h &: controller.apsi Makefile
	$(SCALYC) $(MODEL) $(BUDGETS) -o out/controller.o -MD -MP -MT out/controller.o -MT out/controller.h

run: out/firmware.elf
	qemu-system-arm -M mps2-an386 -display none -monitor none -serial none -nic none -kernel $< \
	    -chardev stdio,id=console -semihosting-config enable=on,chardev=console < /dev/null

# Commit size.json, and write it again in a change that is meant to take more flash.
baseline:
	$(SCALYC) size $(MODEL) --json > size.json.new
	mv size.json.new size.json

size-check:
	$(SCALYC) size $(MODEL) $(BUDGETS) --baseline size.json --max-growth $(MAX_GROWTH) --markdown

.PHONY: run baseline size-check
-include out/controller.d
