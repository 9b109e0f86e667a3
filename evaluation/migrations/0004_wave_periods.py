from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("evaluation", "0003_canary"),
    ]

    operations = [
        migrations.AddField(model_name="wave", name="first_day", field=models.DateField(null=True)),
        migrations.AddField(model_name="wave", name="last_day", field=models.DateField(null=True)),
    ]
