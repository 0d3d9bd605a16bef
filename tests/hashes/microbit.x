/* The nRF51822 of the first BBC micro:bit, enlarged as the `hashes` check asks of QEMU */
MEMORY
{
  FLASH : ORIGIN = 0x00000000, LENGTH = 512K
  RAM   : ORIGIN = 0x20000000, LENGTH = 64K
}
INCLUDE sections.x
