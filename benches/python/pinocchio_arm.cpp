// Pinocchio's dynamics in a loop, compiled from its headers for this processor.

#include <array>
#include <string>

#include <pinocchio/algorithm/aba.hpp>
#include <pinocchio/algorithm/crba.hpp>
#include <pinocchio/algorithm/rnea.hpp>

namespace {

constexpr int kJoints = 7;
constexpr int kStates = 256;

// A hinge about z and the body that it carries. Matrices are by columns.
struct Link {
  double rotation[9], translation[3], mass, center[3], inertia[9];
};

struct Arm {
  pinocchio::Model model;
  pinocchio::Data data;
  std::array<Eigen::VectorXd, kStates> q;
  Eigen::VectorXd v, a;
} arm;

// Evaluates `call` at `count` states from `first` on, and keeps the last result.
template <class Call>
void repeat(int first, int count, double* result, Call call) {
  for (int i = first; i < first + count - 1; ++i) {
    call(arm.q[i % kStates]);
    asm volatile("" : : : "memory");
  }
  const Eigen::MatrixXd last = call(arm.q[(first + count - 1) % kStates]);
  Eigen::MatrixXd::Map(result, last.rows(), last.cols()) = last;
}

}  // namespace

// All else is hidden, so that none of it is shared with the Python binding's own build.
#pragma GCC visibility push(default)

extern "C" void set_up(const Link* links, const double* q, const double* v, const double* a) {
  using Eigen::Matrix3d, Eigen::Vector3d, Eigen::VectorXd;
  for (int i = 0; i < kJoints; ++i) {
    const Link& link = links[i];
    const pinocchio::SE3 placement(Matrix3d(link.rotation), Vector3d(link.translation));
    const pinocchio::Inertia inertia(link.mass, Vector3d(link.center), Matrix3d(link.inertia));
    const std::string name = std::to_string(i);
    const auto joint = arm.model.addJoint(i, pinocchio::JointModelRZ(), placement, name);
    arm.model.appendBodyToJoint(joint, inertia);
  }
  // A static model is built before Pinocchio's own default for this.
  arm.model.gravity = pinocchio::Motion(Vector3d(0, 0, -9.81), Vector3d::Zero());
  arm.data = pinocchio::Data(arm.model);
  for (int i = 0; i < kStates; ++i) arm.q[i] = VectorXd::Map(q + i * kJoints, kJoints);
  arm.v = VectorXd::Map(v, kJoints);
  arm.a = VectorXd::Map(a, kJoints);
}

// `call` counts along inverse, gravity, mass matrix and forward. `world` picks the convention.
extern "C" void run(int call, bool world, int first, int count, double* result) {
  using pinocchio::Convention;
  const Convention convention = world ? Convention::WORLD : Convention::LOCAL;
  const auto loop = [&](auto function) { repeat(first, count, result, function); };
  switch (call) {
    case 0:
      return loop([](const auto& q) -> const auto& {
        return pinocchio::rnea(arm.model, arm.data, q, arm.v, arm.a);
      });
    case 1:
      return loop([](const auto& q) -> const auto& {
        return pinocchio::computeGeneralizedGravity(arm.model, arm.data, q);
      });
    case 2:
      return loop([=](const auto& q) -> const auto& {
        return pinocchio::crba(arm.model, arm.data, q, convention);
      });
    default:
      return loop([=](const auto& q) -> const auto& {
        return pinocchio::aba(arm.model, arm.data, q, arm.v, arm.a, convention);
      });
  }
}

#pragma GCC visibility pop
