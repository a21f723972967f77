#!/bin/busybox sh
# shellcheck shell=dash
# First stage, in the initramfs: assembles the root file system.
set -e
export PATH=/bin
/bin/busybox --install -s /bin
mkdir -p /proc /dev /host /rw /new
mount -t proc proc /proc
mount -t devtmpfs dev /dev
while read -r m; do insmod "/modules/$m"; done </modules/order
mount -t 9p -o ro,trans=virtio,version=9p2000.L,msize=512000,cache=loose host /host
mount -t tmpfs -o mode=755 rw /rw
mkdir /rw/work
mv /overlay /rw/upper
mount -t overlay -o lowerdir=/host,upperdir=/rw/upper,workdir=/rw/work overlay /new
cd /new
mount --move /proc proc
mount --move /dev dev
mkdir -p dev/pts dev/shm
mount -t sysfs sysfs sys
mount -t devpts -o ptmxmode=666 devpts dev/pts
for d in tmp dev/shm; do mount -t tmpfs tmpfs $d; done
for d in run var/spool etc/slurm etc/munge; do mount -t tmpfs -o mode=755 tmpfs $d; done
cp -a .slurm-vm/slurm/. etc/slurm/
# Every step would load hwloc's GPU and XML plugins, which takes seconds here.
d=usr/lib/x86_64-linux-gnu/hwloc
[ ! -d $d ] || mount -t tmpfs -o ro tmpfs $d
exec switch_root /new /bin/bash /.slurm-vm/init
