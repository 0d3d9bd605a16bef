/* QEMU's RISC-V virt board, which has only RAM */
MEMORY
{
  FLASH : ORIGIN = 0x80000000, LENGTH = 1M
  RAM   : ORIGIN = 0x80100000, LENGTH = 64K
}
INCLUDE sections.x
