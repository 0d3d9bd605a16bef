ENTRY(start)
SECTIONS
{
  .text : { KEEP(*(.start)) *(.text .text.* .rodata .rodata.* .srodata .srodata.*) } > FLASH
  .data : { *(.data .data.* .sdata .sdata.* .bss .bss.* .sbss .sbss.*) } > RAM
  /DISCARD/ : { *(.ARM.exidx .ARM.exidx.* .eh_frame) }
}
stack_top = ORIGIN(RAM) + LENGTH(RAM);
