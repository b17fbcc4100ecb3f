package host

import (
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// groupCPU is the CPU time that the processes of a group have used.
func groupCPU(group int) (cpu time.Duration, known bool) {
	times, _ := exec.Command("/bin/ps", "-o", "time=", "-g", strconv.Itoa(group)).Output()
	for minutesAndSeconds := range strings.FieldsSeq(string(times)) {
		used, err := time.ParseDuration(strings.Replace(minutesAndSeconds, ":", "m", 1) + "s")
		if err != nil {
			return 0, false
		}
		cpu, known = cpu+used, true
	}
	return cpu, known
}
