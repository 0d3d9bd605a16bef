//! The correctly rounded square root, by the hardware where `libm` would not use it well.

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

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
pub(crate) use x86::{sqrt_f32, sqrt_f64};

#[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
pub(crate) use libm::sqrt as sqrt_f64;
#[cfg(not(any(
    all(target_arch = "arm", target_abi = "eabihf"),
    all(target_arch = "x86_64", target_feature = "sse2")
)))]
pub(crate) use libm::sqrtf as sqrt_f32;

/// `libm` writes out the SSE instruction, which stalls some processors among AVX ones, enough to
/// halve the speed of a step. With these, the compiler chooses the encoding.
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
#[expect(unsafe_code, reason = "`core` has no stable square root")]
mod x86 {
    use core::arch::x86_64::{_mm_cvtsd_f64, _mm_set_sd, _mm_sqrt_sd};
    use core::arch::x86_64::{_mm_cvtss_f32, _mm_set_ss, _mm_sqrt_ss};

    #[inline(always)]
    pub(crate) fn sqrt_f32(x: f32) -> f32 {
        // SAFETY: these need only SSE, which the target has.
        unsafe { _mm_cvtss_f32(_mm_sqrt_ss(_mm_set_ss(x))) }
    }

    #[inline(always)]
    pub(crate) fn sqrt_f64(x: f64) -> f64 {
        // SAFETY: these need only SSE2, which the target has.
        unsafe { _mm_cvtsd_f64(_mm_sqrt_sd(_mm_set_sd(x), _mm_set_sd(x))) }
    }
}
