/* A part with 128 KiB of flash and 32 KiB of RAM, which fits within QEMU's MPS2 boards. */
MEMORY {
  flash (rx) : ORIGIN = 0x00000000, LENGTH = 128K
  ram (rw) : ORIGIN = 0x20000000, LENGTH = 32K
}

ENTRY(on_reset)
stack_top = ORIGIN(ram) + LENGTH(ram);
data_in_flash = LOADADDR(.data);

SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text .text.* .rodata .rodata.*) } > flash
  .ARM.exidx : { *(.ARM.exidx*) } > flash
  .data : ALIGN(4) { data_start = .; *(.data .data.*) data_end = ALIGN(4); } > ram AT > flash
  .bss : ALIGN(4) { *(.bss .bss.*) bss_end = ALIGN(4); } > ram
}
