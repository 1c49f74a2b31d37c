understudy_folder(messages PUBLIC understudy_base PRIVATE CAF::caf CapnProto::capnp OpenSSL::SSL)
