understudy_folder(storage PUBLIC understudy_base PRIVATE fmt::fmt)
