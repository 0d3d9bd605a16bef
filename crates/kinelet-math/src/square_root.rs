//! The correctly rounded `f32` square root, by the hardware where `libm` would not use it.

#[cfg(all(target_arch = "arm", target_abi = "eabihf"))]
#[inline(always)]
#[expect(unsafe_code, reason = "`core` has no stable square root")]
pub(crate) fn sqrt_f32(x: f32) -> f32 {
    let mut bits = x.to_bits();
    // SAFETY: the hard-float ABI guarantees `vsqrt.f32` and `s0`. The block touches no memory and
    // declares `s0` clobbered. The value travels in a core register because `asm!` rejects `sreg`
    // operands on these targets.
    unsafe {
        core::arch::asm!(
            "vmov s0, {0}", "vsqrt.f32 s0, s0", "vmov {0}, s0",
            inout(reg) bits, out("s0") _,
            options(pure, nomem, nostack),
        );
    }
    f32::from_bits(bits)
}

#[cfg(not(all(target_arch = "arm", target_abi = "eabihf")))]
#[inline(always)]
pub(crate) fn sqrt_f32(x: f32) -> f32 {
    libm::sqrtf(x)
}
