# The core: pure functions of a snapshot. Nothing here may link JSON, HTTP or SQLite.
allot_folder(model shared_model)
allot_folder(model/kinds core_model)
allot_folder(accounting core_model_kinds)
allot_folder(admission core_model_kinds)
allot_folder(placement core_admission)
allot_folder(scaling core_placement ${CCTZ})
allot_folder(sizing core_model_kinds)
allot_folder(findings core_accounting core_scaling)
