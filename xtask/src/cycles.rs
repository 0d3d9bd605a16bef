//! An estimate of the cycles that instructions take on a Cortex-M4F, from Arm's timings for memory with
//! no wait states. Where those give a range, this takes its middle.
//!
//! It leaves out the folding of `it`, integer work that overlaps a division, and stalls on an address
//! that was just computed. An instruction that an `it` skips weighs as much as one that runs.

/// What a taken branch adds to refill the pipeline: 1 to 3.
pub const REFILL: u32 = 2;
/// An integer division: 2 to 12.
const DIVISION: u32 = 7;

const MULTIPLY_ADDS: [&str; 6] = ["vmla", "vmls", "vnmla", "vnmls", "vfm", "vfnm"];
const OTHER_ARITHMETIC: [&str; 7] = ["vadd", "vsub", "vmul", "vnmul", "vdiv", "vsqrt", "vcvt"];

/// What one instruction leaves in the pipeline for the next.
#[derive(Default)]
pub enum Pipeline {
    #[default]
    Clear,
    /// A single load of this core register, which the next load or store can overlap.
    Loading(String),
    /// Floating-point arithmetic into this register, which is ready a cycle late.
    Computing(String),
}

impl Pipeline {
    /// The cycles of the next instruction, as a disassembler writes it, without any [`REFILL`].
    pub fn weigh(&mut self, instruction: &str) -> u32 {
        let (mnemonic, operands) = instruction.split_once(' ').unwrap_or((instruction, ""));
        let is = |stems: &[&str]| stems.iter().any(|stem| mnemonic.starts_with(stem));
        let within = |open| registers(operands.split_once(open).map_or("", |halves| halves.1));
        let (all, address, list) = (registers(operands), within('['), within('{'));
        let words = |names: &[&str]| -> u32 {
            names.iter().map(|name| 1 + u32::from(name.starts_with('d'))).sum()
        };
        let is_arithmetic = is(&MULTIPLY_ADDS) || is(&OTHER_ARITHMETIC);
        let is_single = is(&["ldr", "str"]) && !is(&["ldrd", "strd"]);

        let reads_first = is(&MULTIPLY_ADDS) || is(&["vst", "vpush", "vcmp"]);
        let read = if is(&["vld", "vpop"]) { None } else { all.get(usize::from(!reads_first)..) };
        let (overlaps, waits) = match &*self {
            Self::Clear => (false, false),
            Self::Loading(loaded) => (!address.contains(&loaded.as_str()), false),
            Self::Computing(result) => (false, read.is_some_and(|it| it.contains(&&**result))),
        };
        let cycles = match () {
            // A store at a constant offset goes through the write buffer.
            () if is_single && is(&["str"]) && address.len() == 1 => 1,
            () if is_single => 2 - u32::from(overlaps),
            () if is(&["ldrd", "strd"]) => 3,
            () if is(&["ldm", "stm", "push", "pop", "vldm", "vstm", "vpush", "vpop"]) => {
                1 + words(&list)
            }
            () if is(&["vldr", "vstr"]) => 1 + words(&all[..1]),
            () if is(&["vdiv", "vsqrt"]) => 14,
            () if is(&MULTIPLY_ADDS) => 3,
            () if is(&["vmov"]) && all.len() > 2 => 2,
            () if is(&["sdiv", "udiv"]) => DIVISION,
            () if is(&["tbb", "tbh"]) => 2,
            () => 1,
        };
        *self = match all.first() {
            Some(first) if is_single && is(&["ldr"]) => Self::Loading(first.to_string()),
            Some(first) if is_arithmetic => Self::Computing(first.to_string()),
            _ => Self::Clear,
        };
        cycles + u32::from(waits)
    }
}

/// The operands that are not constants.
fn registers(operands: &str) -> Vec<&str> {
    let words = operands.split([' ', ',', '[', ']', '{', '}', '!']);
    words.filter(|word| !word.is_empty() && !word.starts_with('#')).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cycles(program: &str) -> u32 {
        let mut pipeline = Pipeline::default();
        program.split("; ").map(|instruction| pipeline.weigh(instruction)).sum()
    }

    #[test]
    fn each_instruction_weighs_what_the_timing_tables_give() {
        for (instruction, expected) in [
            ("nop", 1),
            ("adds     r0, r1, #4", 1),
            ("mla      r0, r1, r2, r3", 1),
            ("bls.w    #0x400", 1),
            ("udiv     r0, r1, r2", 7),
            ("tbh      [pc, r0, lsl #1]", 2),
            ("ldrhi.w  r0, [r1, #8]", 2),
            ("strb     r0, [r1, #8]", 1),
            ("str.w    r0, [r1, r2, lsl #2]", 2),
            ("ldrd     r0, r1, [sp, #8]", 3),
            ("stm.w    r0!, {r1, r2, r3}", 4),
            ("pop      {r4, r5, r7, pc}", 5),
            ("vldr     s0, [r0, #-4]", 2),
            ("vstr     d0, [sp]", 3),
            ("vldmia   r0!, {s2, s3}", 3),
            ("vpush    {d8, d9, d10}", 7),
            ("vmul.f32 s0, s1, s2", 1),
            ("vmovls.f32 s0, s1", 1),
            ("vmov     r0, r1, d0", 2),
            ("vmls.f32 s0, s1, s2", 3),
            ("vfma.f32 s0, s1, s2", 3),
            ("vdiv.f32 s0, s1, s2", 14),
            ("vsqrt.f32 s0, s1", 14),
        ] {
            assert_eq!(cycles(instruction), expected, "{instruction}");
        }
    }

    #[test]
    fn neighbouring_loads_overlap_unless_one_gives_the_next_its_address() {
        assert_eq!(cycles("ldr r0, [r1]; ldr r1, [r2]"), 3);
        assert_eq!(cycles("ldr r0, [r1, r2]; str r1, [r3, r2]"), 3);
        assert_eq!(cycles("ldr r0, [r1, r5]; ldr r1, [r2]; ldr r2, [r3, #4]"), 4);
        assert_eq!(cycles("ldr r0, [r1]; ldr r1, [r0]"), 4);
        assert_eq!(cycles("ldr r0, [r1]; nop; ldr r1, [r2]"), 5);
    }

    #[test]
    fn a_floating_point_result_is_ready_a_cycle_late() {
        assert_eq!(cycles("vmul.f32 s0, s1, s2; vadd.f32 s3, s0, s4"), 3);
        assert_eq!(cycles("vmul.f32 s0, s1, s2; vstr s0, [r0]"), 4);
        assert_eq!(cycles("vmul.f32 s0, s1, s2; vadd.f32 s0, s10, s4"), 2);
        assert_eq!(cycles("vmul.f32 s0, s1, s2; nop; vadd.f32 s3, s0, s4"), 3);
    }
}
