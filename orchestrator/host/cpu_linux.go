package host

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// groupCPU is the CPU time that the processes of a group, and their ended children, have used.
func groupCPU(group int) (cpu time.Duration, known bool) {
	// Positions in /proc/PID/stat, counted from the field after the name.
	const groupField, firstTime, lastTime = 2, 11, 14
	files, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, file := range files {
		stat, _ := os.ReadFile(file)
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(fields) <= lastTime || fields[groupField] != strconv.Itoa(group) {
			continue
		}
		for _, field := range fields[firstTime : lastTime+1] {
			ticks, _ := strconv.Atoi(field)
			cpu, known = cpu+time.Duration(ticks)*clockTick, true
		}
	}
	return cpu, known
}
