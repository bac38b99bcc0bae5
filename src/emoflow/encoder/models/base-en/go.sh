. /tmp/w/env.sh
export PYTHONPATH=/tmp/w/src1 OMP_NUM_THREADS=2 MALLOC_MMAP_THRESHOLD_=4000000000 MALLOC_TRIM_THRESHOLD_=8000000000 MALLOC_TOP_PAD_=268435456
setsid nohup python -m emoflow train recipes/encoder.toml -o /tmp/w/runs/m > /tmp/w/m.log 2>&1 &
