package sqlite

// An ordinary index of payloads by user would cost each commit a page for each user in it.
// So payload_owners is filled once for each block of 4,096 rows, and is sorted by block first,
// which makes that one run of pages. A search looks the user up in every block, and
// reads the rows after the last.
const (
	ownersBlock = 4096

	firstUnindexed = `(SELECT coalesce(max(block) + 1, 0) * 4096 FROM payload_owners)`
	indexOwners    = `INSERT INTO payload_owners SELECT rowid / 4096, user, id FROM payloads
		WHERE rowid >= ` + firstUnindexed + ` AND rowid < (SELECT max(rowid) / 4096 * 4096 FROM payloads) AND +id < ` + tombstones + ` ORDER BY 1, 2, 3`

	// listOwned takes the id to start after, a limit and the user.
	listOwned = `WITH RECURSIVE blocks (block) AS (SELECT 0 UNION ALL SELECT block + 1 FROM blocks WHERE block < (SELECT max(block) FROM payload_owners)),
		indexed AS (SELECT id FROM blocks CROSS JOIN payload_owners USING (block) WHERE user = ?3 AND id > ?1 ORDER BY id LIMIT ?2)
		SELECT id, user, stream FROM indexed CROSS JOIN payloads USING (id)
		UNION SELECT id, user, stream FROM payloads NOT INDEXED WHERE rowid >= ` + firstUnindexed + ` AND id > ?1 AND user = ?3
		UNION SELECT id, user, stream FROM retiring_payloads WHERE id > ?1 AND user = ?3
		UNION SELECT id, user, stream FROM recent_payloads WHERE id > ?1 AND user = ?3 ORDER BY id LIMIT ?2`
)

// noteAdded counts new payloads, and indexes their block if it may be full.
func (a *appender) noteAdded(rows int) error {
	if a.untilIndexing -= rows; a.untilIndexing > 0 {
		return nil
	}
	a.untilIndexing = ownersBlock / 4
	_, err := a.indexOwners.Exec()
	return err
}
