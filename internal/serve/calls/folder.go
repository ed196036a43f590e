package calls

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"

	"github.com/callflow/callflow/internal/adapter/disk"
	"github.com/callflow/callflow/internal/serve/auth"
)

// RecordFolder returns where --record puts a tenant's files: the default tenant's in the
// directory itself, and any other's below it. The hash keeps apart names that a file system would not.
func RecordFolder(directory, tenant string) string {
	if tenant == auth.DefaultTenant || directory == "" {
		return directory
	}
	hash := sha256.Sum256([]byte(tenant))
	return filepath.Join(directory, fmt.Sprintf("tenant-%.40s-%x", disk.SafeName(tenant), hash[:8]))
}
