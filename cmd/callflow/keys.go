package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/callflow/callflow/internal/serve/api"
	"github.com/callflow/callflow/internal/serve/auth"
	"github.com/callflow/callflow/internal/serve/store"
	"github.com/callflow/callflow/internal/serve/threads"
)

func newKeysCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "keys",
		Short:   "Create, list and revoke the server's API keys",
		Example: "  callflow keys create --tenant acme\n  callflow keys list\n  callflow keys revoke key_first",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return usagef("keys needs create, list or revoke") },
	}
	cmd.PersistentFlags().String("db", threads.DefaultDB, "use the SQLite file or PostgreSQL database at `PATH-or-URL`")
	cmd.AddCommand(newCreateKeyCommand(), newListKeysCommand(), newRevokeKeyCommand())
	return cmd
}

// withStore opens the command's database, which only create may make.
func withStore(cmd *cobra.Command, work func(*store.Store) error) error {
	address := cmd.Flag("db").Value.String()
	if _, err := os.Stat(address); cmd.Name() != "create" && store.IsFile(address) && errors.Is(err, fs.ErrNotExist) {
		return usagef("there is no database at %s; name the server's with --db", address)
	}
	db, err := store.Open(cmd.Context(), address)
	if err != nil {
		return err
	}
	return errors.Join(work(db), db.Close())
}

func newCreateKeyCommand() *cobra.Command {
	var key store.Key
	cmd := &cobra.Command{Use: "create", Short: "Create a key, and print it this once", Args: cobra.NoArgs}
	cmd.Flags().StringVar(&key.Tenant, "tenant", auth.DefaultTenant, "give the key to the tenant `NAME`")
	cmd.Flags().StringVar(&key.Name, "name", "", "note what the key is for, as `TEXT`")
	cmd.Flags().BoolVar(&key.VoiceOnly, "voice-only", false, "allow only the voice endpoints")
	cmd.Flags().BoolVar(&key.Edit, "edit", false, "also allow changing agents in the studio")
	cmd.MarkFlagsMutuallyExclusive("voice-only", "edit")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if !api.IsName(key.Tenant) || key.Name != "" && !api.IsName(key.Name) {
			return usagef("--tenant and --name take one short line of text")
		}
		return withStore(cmd, func(db *store.Store) error {
			secret, err := db.CreateKey(cmd.Context(), &key)
			if err != nil {
				return err
			}
			if *asJSON {
				return printJSON(cmd.OutOrStdout(), struct {
					store.Key
					Secret string `json:"secret"`
				}{key, secret})
			}
			fmt.Fprintf(cmd.ErrOrStderr(), "Created %s for the tenant %s. It is shown only this once.\n", key.ID, key.Tenant)
			_, err = fmt.Fprintln(cmd.OutOrStdout(), secret)
			return err
		})
	}
	return cmd
}

func newListKeysCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the keys, without their secrets", Args: cobra.NoArgs}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return withStore(cmd, func(db *store.Store) error {
			keys, err := db.Keys(cmd.Context())
			if err != nil {
				return err
			}
			if *asJSON {
				return printJSON(cmd.OutOrStdout(), map[string]any{"keys": keys})
			}
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			fmt.Fprintln(table, "ID\tTENANT\tALLOWS\tCREATED\tNAME")
			for _, key := range keys {
				fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", key.ID, key.Tenant, rightsOf(key), key.Created.Format(time.DateOnly), key.Name)
			}
			return table.Flush()
		})
	}
	return cmd
}

func rightsOf(key store.Key) string {
	switch {
	case !key.Revoked.IsZero():
		return "nothing (revoked)"
	case key.VoiceOnly:
		return "voice"
	case key.Edit:
		return "voice, api, edit"
	default:
		return "voice, api"
	}
}

func newRevokeKeyCommand() *cobra.Command {
	return &cobra.Command{
		Use: "revoke ID-or-KEY", Short: "Revoke a key, on every replica at once", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withStore(cmd, func(db *store.Store) error {
				err := db.RevokeKey(cmd.Context(), args[0])
				if errors.Is(err, store.ErrNotFound) { // not quoted, since it may be a secret
					return errors.New("there is no such key; `callflow keys list` shows the ids")
				} else if err == nil {
					fmt.Fprintln(cmd.ErrOrStderr(), "Revoked.")
				}
				return err
			})
		},
	}
}
