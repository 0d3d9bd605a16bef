// Kinelet for C and C++: no heap, no hidden state, and the same bits on every target.
// Written by cbindgen; `cargo xtask test --record c-library` writes it again.
//
// - Units are SI. A twist or a wrench is six values, the linear ones first, in world axes.
// - A handle lives in memory that you give to its `init`: KINELET_*_BYTES of it, at any alignment.
//   Leave that memory alone while the handle is in use. There is nothing to free.
// - Calls on one handle must not overlap. Different handles share nothing.
// - Null pointers and wrong lengths are refused. Any other pointer must be valid for its length.
// - The calls for a scene or a robot are there only if the library was built with one.

#ifndef KINELET_H
#define KINELET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include "kinelet_sizes.h"

// How a call ended. Zero is success.
enum kinelet_status
#ifdef __cplusplus
  : int32_t
#endif // __cplusplus
 {
    // Done.
    KINELET_OK = 0,
    // A pointer is null.
    KINELET_ERROR_NULL = 1,
    // An array has the wrong length.
    KINELET_ERROR_LENGTH = 2,
    // A block of memory is too small.
    KINELET_ERROR_MEMORY = 3,
    // There is no such name or index.
    KINELET_ERROR_UNKNOWN = 4,
    // A value is not finite, or is out of its range.
    KINELET_ERROR_INVALID = 5,
    // A joint moves no mass.
    KINELET_ERROR_MASSLESS = 6,
    // A step failed, and the scene holds its last good state.
    KINELET_ERROR_FAULT = 7,
    // A snapshot is damaged, or is of another scene.
    KINELET_ERROR_SNAPSHOT = 8,
    // A sample is earlier than the one before.
    KINELET_ERROR_TIME = 9,
    // A closed chain cannot be at these positions, or is singular on the way there.
    KINELET_ERROR_UNREACHABLE = 10,
};
#ifndef __cplusplus
typedef int32_t kinelet_status;
#endif // __cplusplus

// Estimates a velocity from an encoder's counts, each of `unit` rad or m, by one of four methods.
typedef struct kinelet_estimator kinelet_estimator;

// Renders effects on a knob or a slider.
typedef struct kinelet_haptic_axis kinelet_haptic_axis;

// The control laws and the observer of the robot that the library was built with. Each tick gives
// it the state, and then calls a law. A closed chain's `q`, `v` and `tau` are for its driven joints.
typedef struct kinelet_robot kinelet_robot;

// The scene that the library was built with. It has the bits of `kinelet run`.
typedef struct kinelet_scene kinelet_scene;

// What an axis feels like, in rad and N m, or m and N. An effect whose values are all zero is off.
typedef struct kinelet_effects {
    // The most torque, for all effects together. It has no default.
    float max_force;
    // Viscous friction.
    float damping;
    // Stops: the low and the high position, their stiffness, and their damping.
    float walls[4];
    // Rests: the position of one, their spacing, and the peak torque between them.
    float detents[3];
    // Dry friction: its torque, and its stiffness while it holds.
    float friction[2];
    // A flywheel: its inertia, and the stiffness and the damping that tie it on.
    float flywheel[3];
} kinelet_effects;

// Where a frame is in the world.
typedef struct kinelet_pose {
    // Its origin, m.
    float position[3];
    // A quaternion: w, x, y, z. One that is given is normalised.
    float rotation[4];
} kinelet_pose;

// Where the joints should be, and how hard to pull them there.
typedef struct kinelet_joint_target {
    // The length of `position`.
    size_t positions;
    // The length of the others.
    size_t velocities;
    // The desired position.
    const float *position;
    // The desired velocity; null for none.
    const float *velocity;
    // The desired acceleration, for computed torque; null for none.
    const float *acceleration;
    // The factors of the position errors.
    const float *stiffness;
    // The factors of the velocity errors.
    const float *damping;
} kinelet_joint_target;

// A twist (m/s, rad/s) or a wrench (N, N m).
typedef struct kinelet_spatial {
    // The velocity or the force.
    float linear[3];
    // The angular velocity or the torque.
    float angular[3];
} kinelet_spatial;

// Springs and dampers between a frame and a pose, along and about the world's axes.
typedef struct kinelet_frame_target {
    // From `kinelet_robot_find_frame`.
    size_t frame;
    // The desired pose.
    struct kinelet_pose pose;
    // The desired twist.
    struct kinelet_spatial twist;
    // A wrench for the frame to put on its surroundings as well.
    struct kinelet_spatial wrench;
    // N/m and N m/rad.
    struct kinelet_spatial stiffness;
    // N s/m and N m s/rad.
    struct kinelet_spatial damping;
} kinelet_frame_target;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// A third-order tracking loop, the one to take by default. Start with a time constant of 8 ms for
// a 12-bit encoder at 1 kHz, and shorten it for a finer one.
kinelet_status kinelet_estimator_init_tracking_loop(void *memory,
                                                    size_t bytes,
                                                    float unit,
                                                    uint64_t time_constant_ns,
                                                    struct kinelet_estimator **estimator);

// A difference through a first-order lag, which never overshoots.
kinelet_status kinelet_estimator_init_filtered_difference(void *memory,
                                                          size_t bytes,
                                                          float unit,
                                                          uint64_t time_constant_ns,
                                                          struct kinelet_estimator **estimator);

// The time between edges, for well under one count a sample. The slowest speed that it shows is
// one count in `timeout_ns`.
kinelet_status kinelet_estimator_init_edge_timing(void *memory,
                                                  size_t bytes,
                                                  float unit,
                                                  uint64_t timeout_ns,
                                                  struct kinelet_estimator **estimator);

// A line (`degree` 1) or a parabola (2) fitted to the last `samples`, which must be more than the
// degree. It needs KINELET_ESTIMATOR_BYTES + samples * KINELET_WINDOW_SAMPLE_BYTES of memory.
kinelet_status kinelet_estimator_init_window_fit(void *memory,
                                                 size_t bytes,
                                                 float unit,
                                                 uint8_t degree,
                                                 uint16_t samples,
                                                 struct kinelet_estimator **estimator);

// Gives edge timing the time of the latest edge, from a capture timer, before an update.
kinelet_status kinelet_estimator_capture(struct kinelet_estimator *estimator, uint64_t edge_ns);

// Takes the `count`, with whole turns, at a time. Gives the velocity and, unless that is null, the
// acceleration, which is zero from edge timing and from a line. A refused sample changes nothing.
kinelet_status kinelet_estimator_update(struct kinelet_estimator *estimator,
                                        uint64_t time_ns,
                                        int64_t count,
                                        float *velocity,
                                        float *acceleration);

// An axis with these effects.
kinelet_status kinelet_haptic_axis_init(void *memory,
                                        size_t bytes,
                                        const struct kinelet_effects *effects,
                                        struct kinelet_haptic_axis **axis);

// Changes its effects. A flywheel keeps its speed.
kinelet_status kinelet_haptic_axis_set_effects(struct kinelet_haptic_axis *axis,
                                               const struct kinelet_effects *effects);

// The torque for the motor, `elapsed_ns` after the last update. After an error it is zero.
kinelet_status kinelet_haptic_axis_update(struct kinelet_haptic_axis *axis,
                                          float position,
                                          float velocity,
                                          uint64_t elapsed_ns,
                                          float *torque);

// The robot with its file's effort limits and gravity (for a URDF, 9.81 m/s^2 along -z), and no
// state yet. Its observer has this bandwidth, rad/s.
kinelet_status kinelet_robot_init(void *memory,
                                  size_t bytes,
                                  float observer_bandwidth,
                                  struct kinelet_robot **robot);

// The index of a link's frame.
kinelet_status kinelet_robot_find_frame(const char *name, size_t *frame);

// Sets the measured state, of KINELET_ROBOT_POSITIONS and KINELET_ROBOT_VELOCITIES values. If it is
// refused, so is every law until the next one, which therefore never acts on an old state.
kinelet_status kinelet_robot_set_state(struct kinelet_robot *robot,
                                       const float *q,
                                       size_t positions,
                                       const float *v,
                                       size_t velocities);

// Sets gravity, m/s^2, in the base's axes.
kinelet_status kinelet_robot_set_gravity(struct kinelet_robot *robot, float x, float y, float z);

// Fixes a point mass to a frame, at x, y, z in it, in place of any other. A mass of 0 takes it off.
// The observer starts again.
kinelet_status kinelet_robot_set_payload(struct kinelet_robot *robot,
                                         size_t frame,
                                         float mass,
                                         float x,
                                         float y,
                                         float z);

// Replaces the effort limits, such as to spare a hot motor.
kinelet_status kinelet_robot_set_max_forces(struct kinelet_robot *robot,
                                            const float *limits,
                                            size_t velocities);

// The pose of a frame at the present state.
kinelet_status kinelet_robot_frame_pose(struct kinelet_robot *robot,
                                        size_t frame,
                                        struct kinelet_pose *pose);

// Estimates the torques that the surroundings put on the joints, from the present state and the
// torques that were `applied` over the `elapsed_ns` since the last one.
kinelet_status kinelet_robot_observe(struct kinelet_robot *robot,
                                     uint64_t elapsed_ns,
                                     const float *applied,
                                     float *external,
                                     size_t velocities);

// The torques that make the robot and its payload weightless. Like every law, it keeps `tau` within
// the effort limits, and zeroes it on an error.
kinelet_status kinelet_robot_gravity_compensation(struct kinelet_robot *robot,
                                                  float *tau,
                                                  size_t velocities);

// A spring (N m/rad) and a damper (N m s/rad) on each joint of a weightless robot.
kinelet_status kinelet_robot_joint_impedance(struct kinelet_robot *robot,
                                             const struct kinelet_joint_target *target,
                                             float *tau,
                                             size_t velocities);

// The torques under which each joint's error obeys e'' + damping e' + stiffness e = 0.
kinelet_status kinelet_robot_computed_torque(struct kinelet_robot *robot,
                                             const struct kinelet_joint_target *target,
                                             float *tau,
                                             size_t velocities);

// Ties a frame of a weightless robot to a pose. At a limit, the wrench keeps its direction.
kinelet_status kinelet_robot_cartesian_impedance(struct kinelet_robot *robot,
                                                 const struct kinelet_frame_target *target,
                                                 float *tau,
                                                 size_t velocities);

// Adds to a law's `tau` what the drives' friction will take of it, at the desired or the measured
// `velocity`. Dry friction needs `smoothing` in the drives file.
kinelet_status kinelet_robot_add_friction_compensation(struct kinelet_robot *robot,
                                                       const float *velocity,
                                                       float *tau,
                                                       size_t velocities);

// Changes a law's `tau` so that each joint brakes in time for its position limits.
kinelet_status kinelet_robot_add_soft_stop(struct kinelet_robot *robot,
                                           float *tau,
                                           size_t velocities);

// Whether a limit changed the torques of the last call that made or added to some.
bool kinelet_robot_is_saturated(const struct kinelet_robot *robot);

// Moves `q` from a first guess until a frame is at a pose, or only at its position if `turned` is
// false, within the position limits. Gives the `distance` and the `angle` that are left, m and rad.
kinelet_status kinelet_robot_inverse_kinematics(struct kinelet_robot *robot,
                                                size_t frame,
                                                const struct kinelet_pose *pose,
                                                bool turned,
                                                float *q,
                                                size_t positions,
                                                float *distance,
                                                float *angle);

// The scene at its start.
kinelet_status kinelet_scene_init(void *memory, size_t bytes, struct kinelet_scene **scene);

// How long a step lasts, ns.
uint64_t kinelet_scene_step_ns(void);

// The steps in the duration of the scene's file.
uint64_t kinelet_scene_steps(void);

// Advances by one step. After KINELET_ERROR_FAULT, every step fails until the fault is cleared.
kinelet_status kinelet_scene_step(struct kinelet_scene *scene);

// Lets the scene step again, from its last good state.
kinelet_status kinelet_scene_clear_fault(struct kinelet_scene *scene);

// The hash that `kinelet run` prints after as many steps.
kinelet_status kinelet_scene_hash(const struct kinelet_scene *scene, uint64_t *hash);

// Writes a snapshot, which Rust and Python also read, and sets `length` from the room that it has
// (KINELET_SNAPSHOT_BYTES is enough) to what it took. `scratch` is KINELET_SNAPSHOT_SCRATCH_BYTES
// of other memory.
kinelet_status kinelet_scene_save(const struct kinelet_scene *scene,
                                  void *scratch,
                                  size_t scratch_bytes,
                                  uint8_t *snapshot,
                                  size_t *length);

// Goes back to a snapshot, with `scratch` as for saving. If it is refused, nothing changes.
kinelet_status kinelet_scene_restore(struct kinelet_scene *scene,
                                     void *scratch,
                                     size_t scratch_bytes,
                                     const uint8_t *snapshot,
                                     size_t length);

// The index of a body, by its name in the scene's file. A robot's link is `robot/link`.
kinelet_status kinelet_scene_find_body(const char *name, size_t *body);

// The index of a joint, by its name in the scene's file.
kinelet_status kinelet_scene_find_joint(const char *name, size_t *joint);

// The index of a robot, by its name in the scene's file.
kinelet_status kinelet_scene_find_robot(const char *name, size_t *robot);

// The index of a coupler, by its name in the scene's file.
kinelet_status kinelet_scene_find_coupler(const char *name, size_t *coupler);

// The index of a measure, by its name in the scene's file.
kinelet_status kinelet_scene_find_measure(const char *name, size_t *measure);

// The position and the velocity of a hinge or a slider.
kinelet_status kinelet_scene_joint_state(const struct kinelet_scene *scene,
                                         size_t joint,
                                         float *position,
                                         float *velocity);

// Sets the torque on a hinge or the force on a slider, until it is set again.
kinelet_status kinelet_scene_set_joint_force(struct kinelet_scene *scene,
                                             size_t joint,
                                             float force);

// The pose and the twist of a body.
kinelet_status kinelet_scene_body_state(const struct kinelet_scene *scene,
                                        size_t body,
                                        struct kinelet_pose *pose,
                                        struct kinelet_spatial *twist);

// Puts a body at a pose.
kinelet_status kinelet_scene_set_body_pose(struct kinelet_scene *scene,
                                           size_t body,
                                           const struct kinelet_pose *pose);

// Gives a body a twist.
kinelet_status kinelet_scene_set_body_velocity(struct kinelet_scene *scene,
                                               size_t body,
                                               const struct kinelet_spatial *twist);

// Adds a force at a body's centre of mass, and a torque, for one step.
kinelet_status kinelet_scene_apply_wrench(struct kinelet_scene *scene,
                                          size_t body,
                                          const struct kinelet_spatial *wrench);

// A robot's `q` and `v`.
kinelet_status kinelet_scene_robot_state(const struct kinelet_scene *scene,
                                         size_t robot,
                                         float *q,
                                         size_t positions,
                                         float *v,
                                         size_t velocities);

// Puts a robot at `q` and `v`.
kinelet_status kinelet_scene_set_robot_state(struct kinelet_scene *scene,
                                             size_t robot,
                                             const float *q,
                                             size_t positions,
                                             const float *v,
                                             size_t velocities);

// Sets the torques on a robot's joints, until they are set again.
kinelet_status kinelet_scene_set_robot_torques(struct kinelet_scene *scene,
                                               size_t robot,
                                               const float *tau,
                                               size_t velocities);

// Moves the hand of a haptic coupler that has no path. It goes on at `twist` until set again.
kinelet_status kinelet_scene_set_device(struct kinelet_scene *scene,
                                        size_t coupler,
                                        const struct kinelet_pose *pose,
                                        const struct kinelet_spatial *twist);

// What the device's motors should give. It is zero after an error, and while the scene has a fault.
kinelet_status kinelet_scene_device_wrench(struct kinelet_scene *scene,
                                           size_t coupler,
                                           struct kinelet_spatial *wrench);

// The value of a measure. Through one, a scene's file can offer any of its columns.
kinelet_status kinelet_scene_measure(const struct kinelet_scene *scene,
                                     size_t measure,
                                     float *value);

// What a status means, and what to check. The text is static.
const char *kinelet_message(int32_t status);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* KINELET_H */
