/* The nRF51822 of the first BBC micro:bit */
MEMORY
{
  FLASH : ORIGIN = 0x00000000, LENGTH = 256K
  RAM   : ORIGIN = 0x20000000, LENGTH = 16K
}
INCLUDE sections.x
