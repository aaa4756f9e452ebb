from django.contrib.auth.views import LoginView, LogoutView
from django.urls import include, path

from backtalk.pages import (
    account,
    after_play,
    codes,
    corrections,
    data,
    games,
    jobs,
    members,
    participants,
    sessions,
    studies,
)

in_study = [
    path("", studies.overview, name="study"),
    path("settings/", studies.study_settings, name="study-settings"),
    path("settings/delete/", studies.delete_study, name="delete-study"),
    path("members/", members.members, name="members"),
    path("members/<int:pk>/", members.change_member, name="change-member"),
    path("members/invitations/<int:pk>/revoke/", members.revoke_invitation, name="revoke-invitation"),
    path("games/", games.game_list, name="games"),
    path("games/<int:pk>/", games.game_detail, name="game"),
    path("games/<int:game>/versions/new/", games.edit_version, name="new-version"),
    path("games/<int:game>/versions/<int:pk>/", games.edit_version, name="edit-version"),
    path("ask-after-play/", after_play.ask_after_play, name="ask-after-play"),
    path("participants/", participants.participant_list, name="participants"),
    path("participants/<int:pk>/", participants.edit_participant, name="participant"),
    path("sessions/", sessions.session_list, name="sessions"),
    path("sessions/<int:pk>/", sessions.session_detail, name="session"),
    path("sessions/<int:pk>/edit/", sessions.edit_session, name="edit-session"),
    path("sessions/<int:pk>/lock/", sessions.lock_session, name="lock-session"),
    path("sessions/<int:pk>/unlock/", sessions.unlock_session, name="unlock-session"),
    path("sessions/<int:pk>/events/<int:number>/", corrections.correct_event, name="correct-event"),
    path("data/", data.data, name="data"),
    path("data/uploads/<uuid:pk>/", data.upload_preview, name="upload"),
    path("data/export/", data.export, name="export"),
    path("jobs/<int:pk>/", jobs.job_page, name="job"),
    path("jobs/<int:pk>/progress/", jobs.job_progress, name="job-progress"),
    path("jobs/<int:pk>/cancel/", jobs.cancel_job, name="cancel-job"),
    path("jobs/<int:pk>/download/", jobs.download, name="download"),
]

urlpatterns = [
    path("", studies.study_list, name="studies"),
    path("example/", studies.add_example, name="add-example"),
    path(
        "login/",
        LoginView.as_view(form_class=account.LoginForm, template_name="backtalk/account/login.html"),
        name="login",
    ),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("invitations/<str:secret>/", account.invitation, name="invitation"),
    path("account/", account.account, name="account"),
    path("account/tokens/<int:pk>/revoke/", account.revoke_token, name="revoke-token"),
    path("j/", codes.enter_code, name="enter-code"),
    path("j/<str:code>/", codes.enter_code, name="code"),
    path("blank-workbook/", data.blank_workbook, name="blank-workbook"),
    path("studies/<slug:study>/", include(in_study)),
]
