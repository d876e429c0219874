# The core: pure functions of a snapshot. Nothing here may link JSON, HTTP or SQLite.
allot_folder(model shared_model)
allot_folder(accounting core_model)
allot_folder(placement core_model)
allot_folder(scaling core_placement ${CCTZ} shared_json)
allot_folder(sizing core_model shared_json)
allot_folder(findings core_accounting core_scaling)
