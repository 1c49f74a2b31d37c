#include "runs/launch/devices.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <system_error>

#include "runs/launch/job_factory.hpp"

namespace understudy::engine {
namespace {

Obstacle built_without_cuda() {
  return {"this program was built without CUDA",
          "install the CUDA Toolkit and build it again; a program of your own needs "
          "understudy_build_for_devices in its CMakeLists.txt"};
}

// Needs no driver. NVIDIA also makes bridges, so this checks for class 3: display controllers.
bool has_nvidia_card() {
  std::error_code error;
  std::filesystem::directory_iterator device("/sys/bus/pci/devices", error);
  for (; !error && device != std::filesystem::directory_iterator(); device.increment(error)) {
    std::string vendor;
    std::string kind;
    std::ifstream(device->path() / "vendor") >> vendor;
    if (vendor == "0x10de") std::ifstream(device->path() / "class") >> kind;
    if (kind.starts_with("0x03")) return true;
  }
  return false;
}

// Results are reproducible only on one GPU model, so a run uses the model of the first usable
// device. CUDA lists the fastest first.
DeviceChoice choose_among(const Survey& survey, Obstacle& obstacle) {
  DeviceChoice choice;
  std::string& model = choice.model;
  for (const FoundDevice& device : survey.devices) {
    if (!device.obstacle.cause.empty()) {
      obstacle = {fmt::format("GPU {} ({}) is unusable: {}", device.ordinal, device.model,
                              device.obstacle.cause),
                  device.obstacle.remedy};
    } else if (choice.ordinals.empty() || device.model == model) {
      model = device.model;
      choice.ordinals.push_back(device.ordinal);
    }
  }
  choice.note = fmt::format("Kernels run on GPU{} {} ({}).", choice.ordinals.size() > 1 ? "s" : "",
                            fmt::join(choice.ordinals, ", "), model);
  return choice;
}

bool expects_gain(const RunRequest& request, const JobDescription& job) {
  return make_job(request.job, job)
      ->gains_from_device(job.piped.empty() ? input_bytes(job) : std::nullopt);
}

}  // namespace

Obstacle obstacle_in(const detail::JobType& job) {
  const std::string name = job_name(job);
  const std::unique_ptr<Job> instance = job.make();
  if (!instance->runs_on_devices()) return {name + " declares that it runs only on the CPU"};
  for (const detail::Member* member : detail::JobAccess::members(*instance)) {
    if (const char* part = member->lacks_device_code()) {
      return {fmt::format("{} uses {}, which runs only on the CPU", name, part)};
    }
  }
  if (device_jobs().empty()) return built_without_cuda();
  if (!device_job(job)) {
    return {name + " was not built for devices",
            "add its source file to understudy_build_for_devices"};
  }
  return {};
}

Survey survey_devices(bool tries) {
  if (device_jobs().empty()) return {.obstacle = built_without_cuda()};
  return device_jobs().front().backend->survey(tries);
}

std::vector<int> devices_of_model(const std::string& model) {
  std::vector<int> ordinals;
  if (model.empty()) return ordinals;
  for (const FoundDevice& device : survey_devices(false).devices) {
    if (device.obstacle.cause.empty() && device.model == model) ordinals.push_back(device.ordinal);
  }
  if (!ordinals.empty()) return ordinals;
  throw Unavailable("it has no usable GPU of the root's model, " + model + "; use --device cpu");
}

DeviceChoice choose_devices(const RunRequest& request, const JobDescription& job) {
  if (request.device == DevicePreference::kCpu) return {};
  Obstacle obstacle = obstacle_in(request.job);
  if (obstacle.cause.empty()) {
    const Survey survey = survey_devices(false);
    obstacle = survey.obstacle;
    DeviceChoice choice = choose_among(survey, obstacle);
    if (!choice.ordinals.empty()) {
      if (request.device != DevicePreference::kAuto || expects_gain(request, job)) return choice;
      obstacle = {"a GPU is unlikely to be faster here; --device cuda uses one all the same"};
    }
  }
  if (request.device != DevicePreference::kCuda) {
    // On a machine without a GPU there is nothing to explain. Not every GPU is on the PCI bus.
    if (!has_nvidia_card() && !survey_devices(false).has_driver) return {};
    return {.note = "Kernels run on the CPU: " + obstacle.cause + "."};
  }
  throw Unavailable(fmt::format("--device cuda is unavailable: {}. Use --device cpu or auto{}{}",
                                obstacle.cause, obstacle.remedy.empty() ? "" : ", or ",
                                obstacle.remedy));
}

}  // namespace understudy::engine
