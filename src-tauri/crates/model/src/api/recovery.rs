wire! {
    pub struct Condition {
        /// Present once the database is known to be damaged.
        pub damage: Option<Damage>,
    }

    pub struct Damage {
        pub database: String,
        /// When the automatic backup last changed, if there is one.
        pub backup_at: Option<i64>,
    }

    pub struct RecoveryReport {
        /// The folder that now holds the damaged files.
        pub kept_in: String,
        /// Null if there was no usable backup.
        pub backup_at: Option<i64>,
        /// All that changed after the backup could still be read from the damaged file.
        pub up_to_date: bool,
        /// Sessions whose file went after the backup. They are listed without messages until they are put back.
        pub emptied: u32,
    }
}
