use crate::named::named_enum;

named_enum! {
    pub enum Lifecycle {
        Active = "active",
        Archived = "archived",
        Trashed = "trashed",
    }
}

named_enum! {
    /// Who chose a title.
    pub enum TitleOrigin {
        /// A person typed it, here or in the agent.
        Manual = "manual",
        /// A model wrote it because a person asked.
        Requested = "requested",
        /// The agent made it up unasked.
        Automatic = "automatic",
        /// The format does not say, so a person may have chosen it.
        Unknown = "unknown",
    }
}
