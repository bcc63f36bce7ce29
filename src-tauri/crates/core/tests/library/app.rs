use std::fmt::Debug;

use threadkeep_core::{Client, Environment, Interface, Library};
use threadkeep_model::api::*;
use threadkeep_model::{Error, ErrorCode};
use threadkeep_testbed::Home;

/// An open library, with short forms of the calls that tests make most.
pub struct App {
    pub library: Library,
    client: Client,
}

impl std::ops::Deref for App {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

pub fn environment(home: &Home) -> Environment {
    Environment::isolated(home.path()).with("THREADKEEP_HOME", home.library())
}

pub fn on(target: &Target) -> TargetParams {
    TargetParams { target: target.clone() }
}

#[track_caller]
pub fn code<T: Debug>(result: Result<T, Error>) -> ErrorCode {
    result.unwrap_err().session_code
}

pub fn texts(messages: &[MessageView]) -> Vec<String> {
    let text = |message: &MessageView| message.parts.iter().map(|part| part.text.as_str()).collect::<String>();
    messages.iter().map(|message| format!("{}{}", if message.retracted { "~" } else { "" }, text(message))).collect()
}

pub fn child(mutation: &Mutation) -> Target {
    Target::by_ref(mutation.session_ref.clone().unwrap())
}

impl App {
    pub fn open(home: &Home) -> Self {
        Self::open_in(environment(home))
    }

    pub fn open_in(environment: Environment) -> Self {
        Self::of(Library::open(environment).unwrap())
    }

    pub fn of(library: Library) -> Self {
        Self { client: library.client(Interface::Rpc), library }
    }

    pub fn synced(home: &Home) -> Self {
        let app = Self::open(home);
        app.sync_now();
        app
    }

    pub fn sync_now(&self) -> SyncReport {
        self.sync(NoParams {}).unwrap()
    }

    #[track_caller]
    pub fn get(&self, target: &Target) -> SessionSummary {
        self.get_session(on(target)).unwrap()
    }

    pub fn titles(&self, lifecycle: LifecycleFilter) -> Vec<String> {
        self.titles_of(SessionFilter { lifecycle: Some(lifecycle), ..Default::default() }, SessionOrder::Activity)
    }

    pub fn titles_in(&self, workspace_id: &str) -> Vec<String> {
        self.titles_of(
            SessionFilter { workspace_id: Some(workspace_id.into()), ..Default::default() },
            SessionOrder::Arranged,
        )
    }

    fn titles_of(&self, filter: SessionFilter, order: SessionOrder) -> Vec<String> {
        let params = ListSessions { filter, order: Some(order), limit: Some(500), ..Default::default() };
        self.list_sessions(params).unwrap().sessions.into_iter().map(|session| session.title).collect()
    }

    pub fn page(&self, target: &Target, limit: u32, cursor: Option<String>) -> Result<HistoryPage, Error> {
        self.history_page(HistoryPageParams {
            target: target.clone(),
            limit: Some(limit),
            cursor,
            ..Default::default()
        })
    }

    /// The last 500 messages. A retracted one starts with `~`.
    #[track_caller]
    pub fn history(&self, target: &Target) -> Vec<String> {
        texts(&self.page(target, 500, None).unwrap().messages)
    }

    pub fn find(&self, query: &str) -> Vec<SearchHit> {
        let page = self.search(SearchParams { query: query.into(), ..Default::default() }).unwrap();
        assert!(page.complete);
        page.hits
    }

    pub fn found(&self, query: &str) -> Vec<String> {
        self.find(query).into_iter().map(|hit| hit.title).collect()
    }

    pub fn rename(&self, target: &Target, title: &str, expected: Option<&str>) -> Result<Mutation, Error> {
        let expected_version = expected.map(str::to_owned);
        self.set_title(SetTitle { target: target.clone(), title: title.into(), expected_version })
    }

    pub fn version(&self, target: &Target) -> String {
        self.title_snapshot(on(target)).unwrap().title_version
    }

    pub fn workspace(&self, name: &str) -> String {
        self.create_workspace(CreateWorkspace { name: name.into(), root: None }).unwrap().workspace_id
    }

    pub fn move_to(&self, target: &Target, workspace_id: &str, before: Option<&Target>) -> Result<Mutation, Error> {
        let before = before.cloned().map(Neighbour::Target);
        let destination = Destination { workspace_id: workspace_id.into(), before, last: None };
        self.move_session(MoveSession { target: target.clone(), destination })
    }

    pub fn fork(&self, target: &Target, turn_id: &str, operation_id: &str) -> Result<Mutation, Error> {
        self.fork_session(ForkSession {
            target: target.clone(),
            turn_id: turn_id.into(),
            operation_id: operation_id.into(),
        })
    }

    pub fn copy(&self, target: &Target, operation_id: &str) -> Result<Mutation, Error> {
        self.copy_session(CopySession { target: target.clone(), operation_id: operation_id.into() })
    }

    pub fn turns(&self, target: &Target) -> Vec<TurnState> {
        let page = self.list_turns(ListTurns { target: target.clone(), ..Default::default() }).unwrap();
        page.turns.into_iter().map(|turn| turn.state).collect()
    }

    #[track_caller]
    pub fn purge(&self, target: &Target) {
        self.delete_session(on(target)).unwrap();
        self.purge_session(on(target)).unwrap();
    }

    #[track_caller]
    pub fn assert_sound(&self) {
        assert_eq!(self.library.check().unwrap(), []);
    }
}
