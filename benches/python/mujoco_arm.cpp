// MuJoCo's dynamics in a loop, with only the stages that each result needs.

#include <mujoco/mujoco.h>

namespace {

constexpr int kJoints = 7;
constexpr int kStates = 256;

// Gravity torques need no velocities, since their data has never held any.
void inverse(const mjModel* model, mjData* data, bool moving, double* torques) {
  if (moving) mj_comVel(model, data);
  mj_rne(model, data, moving, torques);
}

void accelerate(const mjModel* model, mjData* data, double* accelerations) {
  mj_comVel(model, data);
  mj_rne(model, data, false, data->qfrc_bias);
  mju_sub(data->qfrc_smooth, data->qfrc_applied, data->qfrc_bias, kJoints);
  mj_crb(model, data);
  mj_factorM(model, data);
  mj_solveM(model, data, accelerations, data->qfrc_smooth, 1);
}

}  // namespace

// `call` counts along inverse, gravity, mass matrix and forward. The mass matrix stays in `data`.
extern "C" void run(const mjModel* model, mjData* data, const double* q, int call, int first,
                    int count, double* result) {
  for (int i = first; i < first + count; ++i) {
    mju_copy(data->qpos, q + i % kStates * kJoints, kJoints);
    mj_kinematics(model, data);
    mj_comPos(model, data);
    if (call == 2) {
      mj_crb(model, data);
    } else if (call == 3) {
      accelerate(model, data, result);
    } else {
      inverse(model, data, call == 0, result);
    }
  }
}
