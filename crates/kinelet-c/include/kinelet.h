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
    // A move's target is outside its limits, or it would pass one on the way.
    KINELET_ERROR_LIMITS = 11,
    // No gain stabilises the model with these weights or this noise.
    KINELET_ERROR_NO_GAIN = 12,
    // The listed freedoms are too many or too few.
    KINELET_ERROR_FREEDOMS = 13,
    // The joint has no drive, or its drive has no encoder.
    KINELET_ERROR_DRIVE = 14,
    // An encoder has not been started, so its turn is not known.
    KINELET_ERROR_NOT_STARTED = 15,
    // An absolute encoder's reading fits more than one position within the limits.
    KINELET_ERROR_AMBIGUOUS = 16,
    // An absolute encoder's reading fits no position within the limits.
    KINELET_ERROR_OUT_OF_LIMITS = 17,
    // An absolute encoder's reading is not within its counts a turn.
    KINELET_ERROR_READING = 18,
    // The processor takes or gives subnormal numbers as zero.
    KINELET_ERROR_SUBNORMAL = 19,
    // The processor does not round to nearest.
    KINELET_ERROR_ROUNDING = 20,
};
#ifndef __cplusplus
typedef int32_t kinelet_status;
#endif // __cplusplus

// Whether a solve found the optimum.
enum kinelet_solution
#ifdef __cplusplus
  : int32_t
#endif // __cplusplus
 {
    // It did, to within rounding.
    KINELET_OPTIMAL = 0,
    // The hard bounds cannot all hold.
    KINELET_INFEASIBLE = 1,
    // It reached its limit of iterations. The next solve goes on from there.
    KINELET_UNFINISHED = 2,
};
#ifndef __cplusplus
typedef int32_t kinelet_solution;
#endif // __cplusplus

// Turns one joint's encoder counts into its position, and its torque into motor current. The joint
// has no position until `kinelet_drive_find_turn`, `kinelet_drive_home` or
// `kinelet_drive_trust_zero` has started its encoder, and has none again if one of those fails.
typedef struct kinelet_drive kinelet_drive;

// Estimates a velocity from an encoder's counts, each of `unit` rad or m, by one of four methods.
typedef struct kinelet_estimator kinelet_estimator;

// Renders effects on a knob or a slider.
typedef struct kinelet_haptic_axis kinelet_haptic_axis;

// A linear model predictive controller. Whatever happens, its input is within its bounds.
typedef struct kinelet_mpc kinelet_mpc;

// Minimises x' h x / 2 + g' x, with bounds on x and on the rows of a x. Each solve starts from the
// bounds that were active in the last.
typedef struct kinelet_qp kinelet_qp;

// The control laws and the observer of the robot that the library was built with. Each tick gives
// it the state, and then calls a law. A closed chain's `q`, `v` and `tau` are for its driven joints.
typedef struct kinelet_robot kinelet_robot;

// The scene that the library was built with. It has the bits of `kinelet run`.
typedef struct kinelet_scene kinelet_scene;

// The setpoints of a machine's axes, which can be sent to a new target in any tick, in the least
// time. A call that is refused changes nothing, so the last move goes on.
typedef struct kinelet_trajectory kinelet_trajectory;

// lower <= states . x + inputs . u <= upper, in every step of the horizon. One on states alone holds
// after each step, and one with inputs in it at the start of each.
typedef struct kinelet_bound {
    // One for each state, or null for zeros.
    const float *states;
    // One for each input, or null for zeros.
    const float *inputs;
    // Perhaps -INFINITY.
    float lower;
    // Perhaps INFINITY.
    float upper;
    // 0 for a hard bound. Otherwise, to pass it by s costs weight s^2.
    float weight;
} kinelet_bound;

// The steps a x + b u + drift, at a cost of u' r u + x' q x in each. Matrices are stored row by row.
// A controller copies all of it.
typedef struct kinelet_mpc_def {
    // The length of x.
    size_t states;
    // The length of u.
    size_t inputs;
    // The number of steps.
    size_t horizon;
    // States by states.
    const float *a;
    // States by inputs.
    const float *b;
    // States by states, and positive semidefinite.
    const float *q;
    // Inputs by inputs, and positive definite.
    const float *r;
    // In place of the last q, or null for the cost of an endless horizon.
    const float *terminal;
    // Or null for zeros.
    const float *drift;
    // The least value of each input. If both are null, there are no such bounds.
    const float *input_lower;
    // The greatest.
    const float *input_upper;
    // The other bounds.
    const struct kinelet_bound *bounds;
    // How many there are.
    size_t bound_count;
    // The limit of a solve's work, or 0 for one that is not expected to be reached.
    uint32_t max_iterations;
} kinelet_mpc_def;

// How a solve ended.
typedef struct kinelet_report {
    // Whether it found the optimum.
    kinelet_solution solution;
    // How many times a bound was made active, or released.
    uint32_t iterations;
    // The most by which the result passes a bound, in that bound's units.
    float violation;
} kinelet_report;

// What one axis may do, in rad or m and s.
typedef struct kinelet_limits {
    // Positive, and perhaps INFINITY.
    float velocity;
    // Positive.
    float acceleration;
    // Positive.
    float jerk;
    // The least position. If both are 0, there is no range.
    float lower;
    // The greatest position.
    float upper;
} kinelet_limits;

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

// A torque as a drive can give it.
typedef struct kinelet_command {
    // The motor's current, A. With no torque constant in the files, it is the motor's torque.
    float current;
    // The joint's torque after the limit: what to feed the observer or an anti-windup.
    float torque;
    // Whether the current limit changed the torque.
    bool saturated;
} kinelet_command;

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

// Checks that arithmetic keeps subnormal numbers and rounds to nearest, as it must to give a host's
// bits. Call it once, in the task or interrupt that runs the loop.
kinelet_status kinelet_check_arithmetic(void);

// The bytes of scratch for any of `kinelet_lqr`, `kinelet_kalman_gain` and `kinelet_reduce_model`,
// with this many states, and this many inputs or measurements.
size_t kinelet_design_bytes(size_t states, size_t inputs);

// The `gain` K, with a row for each input, of the feedback u = -K x that minimises the sum of
// x' q x + u' r u for the steps a x + b u.
kinelet_status kinelet_lqr(void *scratch,
                           size_t bytes,
                           size_t states,
                           size_t inputs,
                           const float *a,
                           const float *b,
                           const float *q,
                           const float *r,
                           float *gain);

// The `gain` L, with a row for each state, of the steady Kalman filter's correction
// x += L (y - c x), from the covariances of the process noise in one step and of the measurement noise.
kinelet_status kinelet_kalman_gain(void *scratch,
                                   size_t bytes,
                                   size_t states,
                                   size_t measurements,
                                   const float *a,
                                   const float *c,
                                   const float *process,
                                   const float *measurement,
                                   float *gain);

// A rolling or standing machine's model, without the motions that its contacts forbid. The whole
// state is the positions of its `coordinates`, then their rates. `freedoms` has the index of one for
// each of the `count` ways in which it can move, and the reduced state is their positions, then their
// rates.
kinelet_status kinelet_reduce_model(void *scratch,
                                    size_t bytes,
                                    size_t coordinates,
                                    size_t inputs,
                                    const float *a,
                                    const float *b,
                                    const size_t *freedoms,
                                    size_t count,
                                    float *reduced_a,
                                    float *reduced_b);

// The bytes for a controller with this definition's sizes, or 0 if it is null.
size_t kinelet_mpc_bytes(const struct kinelet_mpc_def *definition);

// A controller with a reference of zero.
kinelet_status kinelet_mpc_init(void *memory,
                                size_t bytes,
                                const struct kinelet_mpc_def *definition,
                                struct kinelet_mpc **mpc);

// Takes another model, cost and bounds of the same sizes. The reference and the warm start stay, and
// so does the limit of work if the new one is 0.
kinelet_status kinelet_mpc_replace(struct kinelet_mpc *mpc,
                                   const struct kinelet_mpc_def *definition);

// Makes the cost count the departures from these states and inputs. Each has a row for every step,
// one row for all, or a length of 0 for zeros. The first row of `x` is for after the first step.
kinelet_status kinelet_mpc_set_reference(struct kinelet_mpc *mpc,
                                         const float *x,
                                         size_t x_length,
                                         const float *u,
                                         size_t u_length);

// Moves the bounds of the inputs, which costs next to nothing.
kinelet_status kinelet_mpc_set_input_bounds(struct kinelet_mpc *mpc,
                                            const float *lower,
                                            const float *upper,
                                            size_t inputs);

// Moves one of the other bounds, likewise.
kinelet_status kinelet_mpc_set_bound(struct kinelet_mpc *mpc,
                                     size_t index,
                                     float lower,
                                     float upper);

// Plans from the state `x`, and gives the input `u` to apply now. If the hard bounds cannot hold, it
// is the best with them made soft and stiff. If `x` is refused, it is the last one.
kinelet_status kinelet_mpc_solve(struct kinelet_mpc *mpc,
                                 const float *x,
                                 size_t states,
                                 float *u,
                                 size_t inputs,
                                 struct kinelet_report *report);

// The bytes for a program of this size.
size_t kinelet_qp_bytes(size_t variables, size_t rows);

// A program with no matrices and no bounds yet. `max_iterations` limits the work of a solve; 0 is a
// limit that is not expected to be reached.
kinelet_status kinelet_qp_init(void *memory,
                               size_t bytes,
                               size_t variables,
                               size_t rows,
                               uint32_t max_iterations,
                               struct kinelet_qp **qp);

// Sets `h`, which must be positive definite, and `a`, each row by row. This factors `h`, so call it
// only when one of them changes.
kinelet_status kinelet_qp_set_matrices(struct kinelet_qp *qp,
                                       const float *h,
                                       const float *a,
                                       size_t variables,
                                       size_t rows);

// Bounds each variable, then each row. Equal bounds make an equality, and infinite ones none.
kinelet_status kinelet_qp_set_bounds(struct kinelet_qp *qp,
                                     const float *lower,
                                     const float *upper,
                                     size_t length);

// Finds `x` for the gradient `g`. Unless the report says that it is optimal, it need not be within
// any bound.
kinelet_status kinelet_qp_solve(struct kinelet_qp *qp,
                                const float *g,
                                float *x,
                                size_t variables,
                                struct kinelet_report *report);

// The bytes for this many axes: at most KINELET_TRAJECTORY_BYTES_PER_AXIS for each.
size_t kinelet_trajectory_bytes(size_t axes);

// Axes with these limits, at rest at `position`.
kinelet_status kinelet_trajectory_init(void *memory,
                                       size_t bytes,
                                       const struct kinelet_limits *limits,
                                       const float *position,
                                       size_t axes,
                                       struct kinelet_trajectory **trajectory);

// Heads for rest at these positions. A target that has not changed costs no new plan.
kinelet_status kinelet_trajectory_move_to(struct kinelet_trajectory *trajectory,
                                          const float *position,
                                          size_t axes);

// Heads for these velocities; zeros are the quickest stop. An axis with a position limit ahead
// stops there.
kinelet_status kinelet_trajectory_move_at(struct kinelet_trajectory *trajectory,
                                          const float *velocity,
                                          size_t axes);

// Heads for rest at `target`, or else for that velocity, from another state than the present
// setpoints, such as to take over a machine that is moving.
kinelet_status kinelet_trajectory_restart(struct kinelet_trajectory *trajectory,
                                          const float *position,
                                          const float *velocity,
                                          const float *acceleration,
                                          const float *target,
                                          bool to_velocity,
                                          size_t axes);

// Sets the limits for the moves that follow, and whether their axes arrive together, as at first.
kinelet_status kinelet_trajectory_set_limits(struct kinelet_trajectory *trajectory,
                                             const struct kinelet_limits *limits,
                                             size_t axes,
                                             bool synchronized);

// Adds `offset` to an axis's position, target and range. For a shaft that keeps turning, take a
// turn off here whenever one is taken off the measured angle.
kinelet_status kinelet_trajectory_shift(struct kinelet_trajectory *trajectory,
                                        size_t axis,
                                        float offset);

// Moves the setpoints on, and gives them. Unless it is null, `remaining_ns` gets the time until no
// velocity changes any more.
kinelet_status kinelet_trajectory_step(struct kinelet_trajectory *trajectory,
                                       uint64_t step_ns,
                                       float *position,
                                       float *velocity,
                                       float *acceleration,
                                       size_t axes,
                                       uint64_t *remaining_ns);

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

// The torques `tau` that give the acceleration `a` in the present state, and their derivatives by q,
// v and a: three square `matrices` in a row, each row by row. A closed chain has none of these calls.
kinelet_status kinelet_robot_inverse_dynamics_derivatives(const struct kinelet_robot *robot,
                                                          const float *a,
                                                          float *tau,
                                                          float *matrices,
                                                          size_t velocities);

// The same for the acceleration `a` that `tau` gives, by q, v and tau.
kinelet_status kinelet_robot_forward_dynamics_derivatives(const struct kinelet_robot *robot,
                                                          const float *tau,
                                                          float *a,
                                                          float *matrices,
                                                          size_t velocities);

// The `matrix` of six rows whose product with v is the momentum about the centre of mass.
kinelet_status kinelet_robot_centroidal_momentum_matrix(const struct kinelet_robot *robot,
                                                        float *matrix,
                                                        size_t velocities);

// The drive of the `joint` that has this index in the robot's `v`.
kinelet_status kinelet_drive_init(void *memory,
                                  size_t bytes,
                                  size_t joint,
                                  struct kinelet_drive **drive);

// Starts an absolute encoder from its first `reading`, in the one turn that puts the joint within
// `limits`: two values, the lower and the upper. Null gives the joint's own. A joint may be beyond a
// limit by 2% of the encoder's turn; with no limits, and one turn of the encoder to its own, it is
// within +-pi. Behind most gearboxes the turn is ambiguous, as it is with null on a coupled motor:
// home the joint, or park it and give limits around that pose.
kinelet_status kinelet_drive_find_turn(struct kinelet_drive *drive,
                                       int64_t reading,
                                       const float *limits);

// Starts an encoder that has this `count`, with whole turns, when the joint is at `position`.
kinelet_status kinelet_drive_home(struct kinelet_drive *drive, int64_t count, float position);

// Starts an encoder whose count already has its whole turns from the drives file's zero.
kinelet_status kinelet_drive_trust_zero(struct kinelet_drive *drive);

// The joint's `position`, from its encoder's `count` with whole turns. After
// `kinelet_drive_find_turn`, give it the plain readings instead, less than half a turn apart, and it
// counts the turns. Unless it is null, `unwrapped` gets the count with whole turns, for an
// estimator. For an encoder on a coupled motor, the position includes the other joints' shares.
kinelet_status kinelet_drive_position(struct kinelet_drive *drive,
                                      int64_t count,
                                      float *position,
                                      int64_t *unwrapped);

// The joint's velocity, from its encoder's. That of one count a second is an estimator's `unit`.
kinelet_status kinelet_drive_velocity(const struct kinelet_drive *drive,
                                      float counts_per_second,
                                      float *velocity);

// The motor's current for a joint's `torque`, within the drive's limit, and whether that cut it.
// After an error, the command is zeros.
kinelet_status kinelet_drive_command(const struct kinelet_drive *drive,
                                     float torque,
                                     struct kinelet_command *command);

// The joint's torque that a `current` makes, before friction.
kinelet_status kinelet_drive_torque(const struct kinelet_drive *drive,
                                    float current,
                                    float *torque);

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
