// Tells ThreadSanitizer of the order that CAF gives with atomics: a message is sent before it is
// handled, an actor's turns follow each other, and an object's last reference goes after all
// others. These definitions take the place of the library's, and call them.

#include <dlfcn.h>

#include <caf/actor_control_block.hpp>
#include <caf/blocking_actor.hpp>
#include <caf/detail/sync_request_bouncer.hpp>
#include <caf/ref_counted.hpp>
#include <caf/scheduled_actor.hpp>
#include <utility>

namespace understudy::testing {

void acquire(const void* address) asm("__tsan_acquire");
void release(const void* address) asm("__tsan_release");

// A member function is called as one that takes `this` first.
template <class Function>
Function* of_caf(const char* symbol) {
  return reinterpret_cast<Function*>(::dlsym(RTLD_NEXT, symbol));
}

}  // namespace understudy::testing

namespace caf {

using understudy::testing::acquire;
using understudy::testing::of_caf;
using understudy::testing::release;

void scheduled_actor::launch(execution_unit* context, bool lazy, bool hide) {
  static auto* const real = of_caf<void(scheduled_actor*, execution_unit*, bool, bool)>(
      "_ZN3caf15scheduled_actor6launchEPNS_14execution_unitEbb");
  release(this);
  real(this, context, lazy, hide);
}

resumable::resume_result scheduled_actor::resume(execution_unit* context, std::size_t most) {
  static auto* const real = of_caf<resume_result(scheduled_actor*, execution_unit*, std::size_t)>(
      "_ZN3caf15scheduled_actor6resumeEPNS_14execution_unitEm");
  acquire(this);
  const resume_result result = real(this, context, most);
  release(this);
  return result;
}

void scheduled_actor::enqueue(mailbox_element_ptr message, execution_unit* context) {
  static auto* const real = of_caf<void(scheduled_actor*, mailbox_element_ptr, execution_unit*)>(
      "_ZN3caf15scheduled_actor7enqueueESt10unique_ptrINS_15mailbox_elementENS_"
      "6detail8disposerEEPNS_"
      "14execution_unitE");
  release(message.get());
  real(this, std::move(message), context);
}

invoke_message_result scheduled_actor::consume(mailbox_element& message) {
  static auto* const real = of_caf<invoke_message_result(scheduled_actor*, mailbox_element&)>(
      "_ZN3caf15scheduled_actor7consumeERNS_15mailbox_elementE");
  acquire(&message);
  return real(this, message);
}

// CAF's shutdown waits for its own actors with a blocking one.
void blocking_actor::enqueue(mailbox_element_ptr message, execution_unit* context) {
  static auto* const real = of_caf<void(blocking_actor*, mailbox_element_ptr, execution_unit*)>(
      "_ZN3caf14blocking_actor7enqueueESt10unique_ptrINS_15mailbox_elementENS_"
      "6detail8disposerEEPNS_14execution_unitE");
  release(message.get());
  real(this, std::move(message), context);
}

intrusive::task_result blocking_actor::mailbox_visitor::operator()(mailbox_element& message) {
  static auto* const real = of_caf<intrusive::task_result(mailbox_visitor*, mailbox_element&)>(
      "_ZN3caf14blocking_actor15mailbox_visitorclERNS_15mailbox_elementE");
  acquire(&message);
  return real(this, message);
}

// This gets the messages that an actor leaves unread.
void detail::sync_request_bouncer::operator()(const mailbox_element& message) const {
  static auto* const real = of_caf<void(const sync_request_bouncer*, const mailbox_element&)>(
      "_ZNK3caf6detail20sync_request_bouncerclERKNS_15mailbox_elementE");
  acquire(&message);
  real(this, message);
}

void ref_counted::deref() const noexcept {
  static auto* const real = of_caf<void(const ref_counted*)>("_ZNK3caf11ref_counted5derefEv");
  release(this);
  acquire(this);
  real(this);
}

void intrusive_ptr_release(actor_control_block* block) {
  static auto* const real = of_caf<void(actor_control_block*)>(
      "_ZN3caf21intrusive_ptr_releaseEPNS_19actor_control_blockE");
  release(block);
  acquire(block);
  real(block);
}

}  // namespace caf
