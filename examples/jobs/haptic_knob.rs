//! Gives a motorised knob ten clicks between two end stops.

use kinelet::state::Time;
use kinelet::world::{Effects, HapticAxis};

const TICK: Time = Time::from_millis(1);
/// The angle between clicks, rad, and the stiffness of the stops, N·m/rad.
const CLICK: f32 = 0.25;
const STOP: f32 = 0.5;

pub(crate) fn run() -> Result<(), Box<dyn std::error::Error>> {
    let volume = Effects::new()
        .detents(0.0, CLICK, 0.004)
        .walls(0.0, 10.0 * CLICK, STOP, 0.002)
        .damping(0.0005)
        .max_force(0.05);
    let mut knob = HapticAxis::<f32>::new(&volume)?;

    // Runs for a second, in which fingers hold the knob as a spring to an angle, or let go.
    let (mut angle, mut speed) = (0.0, 0.0);
    let mut turn = |fingers: Option<f32>| {
        let mut torque = 0.0;
        for _ in 0..1000 {
            // The firmware's tick: the encoder in, a torque out.
            torque = knob.update(angle, speed, TICK)?;

            // The simulated knob, of 2e-5 kg·m².
            let grip = fingers.map_or(0.0, |goal| 0.2 * (goal - angle) - 0.004 * speed);
            speed += TICK.seconds::<f32>() * (torque + grip) / 2e-5;
            angle += TICK.seconds::<f32>() * speed;
        }
        Ok::<_, kinelet::Error>((angle, torque, knob.detent()))
    };

    turn(Some(4.3 * CLICK))?;
    let (angle, _, click) = turn(None)?;
    println!("let go past the fourth click, it falls back to {angle:.4} rad");
    assert!(click == Some(4) && (angle - 4.0 * CLICK).abs() < 1e-4);

    let (angle, torque, click) = turn(Some(10.0 * CLICK + 0.2))?;
    let beyond = angle - 10.0 * CLICK;
    println!("forced {beyond:.3} rad into the stop, it pushes back with {:.4} N·m", -torque);
    assert!(click == Some(10) && beyond > 0.0 && beyond <= -torque / STOP + 1e-4);
    Ok(())
}
