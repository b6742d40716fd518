#!/usr/bin/env bash
# Usage: job_endings.sh JOB_PROGRAM MPIRUN RANK_COUNT_FLAG
# Checks that jobs end, with the right status and exactly one message.
source "$(dirname "$0")/../support/check_job.sh"

check 0 "" serial
check 1 "" serial
SLURM_NTASKS=8 SLURM_PROCID=0 check 0 "" serial # a batch script, without srun
check 2 "" restart
check 4 "" guest
check 0 "1x1x1x2 needs 2 ranks, but the job has 1" grid 2
check 3 "1x1x1x2 needs 2 ranks, but the job has 3" grid 2
check 2 "1x1x1x1 needs 1 rank, but the job has 2" grid 1
check 2 "the local t extent 5 is odd; on 2 ranks choose one of 1x1x2x1" split 10
check 2 "the t extent 0 is not between" split 0
check 3 "trouble before MPI" early
check 2 "rank 1: trouble on one rank" throw 1
check 4 "ERROR: solve: trouble in a solve; the other ranks cannot be recalled" stranded 0
check 2 "leaving alone" exit 1
((failures == 0))
