# accelerate launch --config_file recipes/reasoner/fsdp.yaml -m emoflow train RECIPE.toml
# Shards weights, gradients and optimiser over eight GPUs. Not run.
# A 7B run needs 300 GB of disk; docs/reasoner.md gives the arithmetic.
# For several machines, add --num_machines, --num_processes, --machine_rank and --main_process_ip.
compute_environment: LOCAL_MACHINE
distributed_type: FSDP
num_machines: 1
num_processes: 8
mixed_precision: bf16
fsdp_config:
  fsdp_version: 2
  fsdp_auto_wrap_policy: TRANSFORMER_BASED_WRAP
  fsdp_reshard_after_forward: true
  # Only the first process reads the weights from disk.
  fsdp_cpu_ram_efficient_loading: true
  # Whole weights, so that the model folder loads anywhere.
  fsdp_state_dict_type: FULL_STATE_DICT
