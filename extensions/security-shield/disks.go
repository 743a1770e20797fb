package shield

import (
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/text"
)

const erasesDevice = "erase what is on the device"

// deviceTable holds tools that are harmless on an image file.
var deviceTable = []signature{
	{programs: "wipefs", pattern: "-a|--all|-o|--offset", unless: "-n|--no-act", does: erasesDevice, safer: "lsblk -f"},
	{programs: "blkdiscard mkswap pvcreate", does: erasesDevice, safer: "lsblk -f"},
	{programs: "badblocks", pattern: "-w", does: erasesDevice, safer: "lsblk -f"},
	{programs: "hdparm", pattern: "--security-erase*|--trim-sector-ranges", does: erasesDevice, safer: "lsblk -f"},
	{programs: "nvme", pattern: "format|sanitize|delete-ns|write-zeroes", does: erasesDevice, safer: "nvme list"},
	{programs: "cryptsetup", pattern: "luksFormat|erase|luksErase", does: erasesDevice, safer: "lsblk -f"},
	{programs: "mdadm", pattern: "--zero-superblock|--create|-C", does: erasesDevice, safer: "lsblk -f"},
	{programs: "zpool", pattern: "create|labelclear", unless: "-n", does: erasesDevice, safer: "zpool list"},
	{programs: "fdisk gdisk cfdisk sfdisk", unless: "-l|--list*|-d|--dump|-J|--json|-s|-V|--verify|-n|--no-act|-x|-F", does: "rewrite the partition table", safer: "lsblk -f"},
	{programs: "sgdisk", pattern: "-Z|-z|--zap*|-o|--clear|-d|--delete|-n|--new", unless: "-P", does: "rewrite the partition table", safer: "lsblk -f"},
	{programs: "parted", pattern: "** mklabel|mktable|mkpart|rm|resizepart", does: "rewrite the partition table", safer: "lsblk -f"},
}

var volumeTable = []signature{
	{programs: "lvremove vgremove pvremove lvreduce", unless: "-t|--test", does: "destroy the volume", safer: "lvs"},
	{programs: "zfs zpool", pattern: "destroy", unless: "-n", does: "destroy the file system", safer: "$0 list"},
	{programs: "btrfs", pattern: "subvolume|sub delete|del", does: "destroy the subvolume", safer: "btrfs filesystem show"},
	{programs: "diskutil", pattern: "erase*|zeroDisk|randomDisk|secureErase|partitionDisk|reformat", does: erasesDevice, safer: "diskutil list"},
	{programs: "diskutil", pattern: "apfs delete*|erase*", does: erasesDevice, safer: "diskutil list"},
	{programs: "format-volume clear-disk remove-partition initialize-disk remove-virtualdisk remove-storagepool", does: erasesDevice, safer: "Get-Volume"},
	{programs: "format", pattern: "*:|*:/|*:\\", does: erasesDevice, safer: "Get-Volume"},
	{programs: "vssadmin wbadmin", pattern: "delete", does: "delete the system's backups", safer: "vssadmin list shadows"},
}

func (j *judge) checkDisks(c *shell.Command) {
	j.checkTable(eraseDisk, volumeTable, c)
	s, ok := j.match(deviceTable, c)
	if isOneOf(c.Name, "mkfs*|newfs*|mke2fs|mkntfs|mkdosfs") && !onlyLooks(c.Args) {
		// Only for the ext family does -n mean a rehearsal; elsewhere it is a label.
		s, ok = signature{does: erasesDevice, safer: "lsblk -f"}, !isOneOf(c.Name, "mkfs.ext*|mke2fs") || !hasOption(c.Args, "-n")
	}
	if c.Name == "diskpart" && slices.ContainsFunc(strings.Fields(strings.ToLower(c.Stdin)), text.Words("clean format delete").Has) {
		j.reportRow(eraseDisk, signature{does: erasesDevice, safer: "Get-Disk"}, c)
	}
	if ok && slices.ContainsFunc(c.Args, func(arg string) bool { return isDisk(arg) || isDisk(c.Path(arg).Abs) }) {
		j.reportRow(eraseDisk, s, c)
	}
}

// isDisk reports a block device that holds lasting data.
func isDisk(abs string) bool {
	if strings.Contains(strings.ToLower(abs), "physicaldrive") {
		return true
	}
	name, ok := strings.CutPrefix(abs, "/dev/")
	group, _, nested := strings.Cut(name, "/")
	if nested { // A volume group has a folder of its own.
		return ok && !text.Words("fd pts shm tcp udp mqueue input snd dri bus net serial usb").Has(group)
	}
	return ok && isOneOf(name, "sd*|hd*|vd*|xvd*|nvme*|mmcblk*|disk*|rdisk*|md*|dm-*|ada*|da*|mtd*|root|mem|kmem")
}

func (j *judge) checkDeviceWrite(e effect) (reported bool) {
	if e.action == movesAway || e.mode != "" || !isDisk(e.Abs) {
		return false
	}
	j.report(eraseDisk, "This would write over the device %s%s, and erase what is on it. Write to an image file instead; %s shows what the device holds.",
		text.Quote(e.Abs), onHost(e.Host), shell.Suggest("lsblk", "-f"))
	return true
}
